import { execFileSync, spawn } from "node:child_process";
import {
  closeSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));

/** The wall clock, which `date +%s%N` in a task reads too. */
export const nowMs = () => performance.timeOrigin + performance.now();

/** Shell that writes the time of its own running to a file. */
export const stamp = (file) => `date +%s%N > ${file}`;

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export async function until(what, look, pollMs = 5) {
  for (const deadline = nowMs() + 180_000; nowMs() < deadline; await pause(pollMs)) {
    const seen = await look();
    if (seen) return seen;
  }
  throw new Error(`Gave up waiting until ${what}.`);
}

/** Packs and installs paneward as a user would, and gives the environment that every tool is measured in. */
export function install(root) {
  const npm = (...args) =>
    execFileSync("npm", args, { cwd: REPOSITORY, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
  const tarball = npm("pack", "--silent", "--pack-destination", root).trim().split("\n").at(-1);
  npm("install", "--global", "--prefix", join(root, "install"), join(root, tarball));
  mkdirSync(join(root, "home", ".parallel"), { recursive: true });
  const PATH = [
    join(root, "install", "bin"),
    join(REPOSITORY, "node_modules", ".bin"),
    process.env.PATH,
  ].join(delimiter);
  return { PATH, HOME: join(root, "home"), LANG: "C.UTF-8", SHELL: "/bin/sh", TERM: "xterm-256color" };
}

export function isInstalled(program, env) {
  return env.PATH.split(delimiter).some((folder) => existsSync(join(folder, program)));
}

/** One measurement's folder, with private temporary and socket folders. What it starts ends with it. */
export class Lab {
  #cleanUps = [];

  constructor(root, env) {
    this.root = root;
    this.dir = mkdtempSync(join(root, "l"));
    this.env = { ...env, TMPDIR: this.dir, TMUX_TMPDIR: this.dir };
  }

  path = (name) => join(this.dir, name);

  afterwards(cleanUp) {
    this.#cleanUps.unshift(cleanUp);
  }

  team(team) {
    writeFileSync(this.path("team.yaml"), JSON.stringify(team, null, 1));
  }

  /** Starts a program with its output in a file. `done` gives the milliseconds it took, and fails if it did. */
  start([file, ...args], { env = {}, input = "", mayFail = false } = {}) {
    const output = openSync(this.path("output"), "a");
    const startMs = nowMs();
    const child = spawn(file, args, {
      cwd: this.dir,
      env: { ...this.env, ...env },
      stdio: ["pipe", output, output],
    });
    closeSync(output);
    child.stdin.on("error", () => {}).end(input);
    const done = new Promise((resolve, reject) => {
      child.on("error", reject).on("exit", (code) => {
        if (code === 0 || mayFail) resolve(nowMs() - startMs);
        else
          reject(
            new Error(
              `${file} exited with ${code}:\n${readFileSync(this.path("output"), "utf8").slice(-2000)}`,
            ),
          );
      });
    });
    return { child, startMs, done };
  }

  time(argv, options) {
    return this.start(argv, options).done;
  }

  call([file, ...args]) {
    return execFileSync(file, args, {
      cwd: this.dir,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 2 ** 30,
    }).trim();
  }

  status() {
    return JSON.parse(this.call(["paneward", "status", "--json"]));
  }

  events() {
    return JSON.parse(this.call(["paneward", "events", "--json"])).events;
  }

  /** Starts a run that goes on until the measurement ends. */
  liveRun(team, env = {}) {
    this.team(team);
    const run = this.start(["paneward", "run"], { env, mayFail: true });
    this.afterwards(() => run.child.kill("SIGTERM") && run.done);
    return run;
  }

  async written(name) {
    const text = () => (existsSync(this.path(name)) ? readFileSync(this.path(name), "utf8") : "");
    return (await until(`${name} is written`, () => text().endsWith("\n") && text())).trim();
  }

  async stamped(name) {
    return Number(await this.written(name)) / 1e6;
  }

  /** A private tmux server, and the variables of a shell in it. */
  tmux() {
    const socket = this.path("tmux");
    const call = (...args) => this.call(["tmux", "-S", socket, ...args]);
    const pid = call(
      "-f",
      "/dev/null",
      "new-session",
      "-d",
      "-x",
      "160",
      "-y",
      "48",
      "-P",
      "-F",
      "#{pid}",
      "sleep",
      "86400",
    );
    this.afterwards(() => this.killServer(socket));
    return { call, socket, pid: Number(pid), env: { TMUX: `${socket},${pid},0`, TMUX_PANE: "%0" } };
  }

  killServer(socket) {
    return this.time(["tmux", "-S", socket, "kill-server"], { mayFail: true });
  }

  async close() {
    for (const cleanUp of this.#cleanUps) await cleanUp();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

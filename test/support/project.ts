import { spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { lockHolder } from "../../src/journal/lock.js";
import { socketFolderOf } from "../../src/journal/setup.js";
import { recordOn } from "../../src/journal/tail.js";
import { isAlive, signalQuietly, systemTable } from "../../src/os/identity.js";
import { until } from "./until.js";

export const CLI = fileURLToPath(new URL("../../dist/paneward.cjs", import.meta.url));

export function alive(pid) {
  return systemTable().get(pid) !== null;
}

/** Kills a process that the test started, and waits until it is gone. */
export async function kill(pid, signal = "SIGKILL") {
  process.kill(pid, signal);
  await until(`process ${pid} is gone`, () => !alive(pid));
}

/** Shell that blocks until the test calls `project.open(name)`. It runs in the project's folder. */
export const gate = (name) => `until [ -e '${name}.open' ]; do sleep 0.02; done`;

/** A scratch project with its own HOME, in which the built CLI runs. All that it starts ends with the test. */
export class Project {
  root = realpathSync(mkdtempSync(join(tmpdir(), "pw-test-")));
  /** The run that a method is about, unless it is told another. */
  runId = "r1";
  #children = new Set();
  /** Called once the processes are gone. */
  beforeRemoval = () => {};

  /** `team` is an object or YAML text, saved as team.yaml. */
  constructor(team = null, { env = {}, folder = "project" } = {}) {
    this.dir = join(this.root, folder);
    this.env = {
      PATH: process.env.PATH,
      HOME: join(this.root, "home"),
      LANG: "C.UTF-8",
      TMUX_TMPDIR: this.root,
      ...env,
    };
    mkdirSync(this.dir, { recursive: true });
    mkdirSync(this.env.HOME, { recursive: true });
    if (team) this.write("team.yaml", typeof team === "string" ? team : JSON.stringify(team, null, 1));
    onTestFinished(() => this.#cleanUp());
  }

  path(...names) {
    return join(this.dir, ...names);
  }

  write(name, text, options = {}) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text, options);
  }

  /** A file's text, or "" while it is not there. */
  read(name) {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), "utf8") : "";
  }

  /** A file's text once it ends in a line break. */
  async written(name) {
    return (
      await until(`${name} is written`, () => this.read(name).endsWith("\n") && this.read(name))
    ).trim();
  }

  open(name) {
    this.write(`${name}.open`, "");
  }

  /** Starts the CLI. `done` gives `{code, signal, stdout, stderr, json}`; `output()` what it has printed so far. */
  start(
    args,
    { env = {}, cwd = this.dir, input = "", cli = CLI, node = process.execPath, uid, prefix = [] } = {},
  ) {
    const [program, ...words] = [...prefix, node, cli, ...args];
    const child = spawn(program, words, { cwd, env: { ...this.env, ...env }, uid, gid: uid });
    const printed = { stdout: "", stderr: "" };
    this.#children.add(child);
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        printed[name] += text;
      });
    }
    child.stdin.on("error", () => {});
    if (input !== null) child.stdin.end(input);
    const done = new Promise((resolve) => {
      child.on("close", (code, signal) =>
        resolve({
          code,
          signal,
          ...printed,
          get json() {
            return JSON.parse(printed.stdout);
          },
        }),
      );
    });
    return { child, done, output: () => printed.stdout + printed.stderr };
  }

  /** Runs the CLI to its end. */
  cli(args, options = {}) {
    return this.start(args, options).done;
  }

  /** Starts `paneward run --json` as run r1. */
  run(args = [], options = {}) {
    return this.start(["run", "--json", "--run-id", "r1", ...args], options);
  }

  async status(runId = this.runId) {
    return (await this.cli(["status", "--json", "--run", runId])).json;
  }

  async task(id, runId = this.runId) {
    return (await this.status(runId)).tasks.find((task) => task.id === id);
  }

  runDir(runId = this.runId) {
    return this.path(".paneward", "runs", runId);
  }

  socketFolder(runId = this.runId) {
    return socketFolderOf(
      this.runDir(runId),
      JSON.parse(readFileSync(join(this.runDir(runId), "team.json"), "utf8")),
    );
  }

  /** The journal's records whose fields, or whose data's fields, equal those of `match`. */
  events(type = null, match = {}, runId = this.runId) {
    const records = this.read(join(".paneward", "runs", runId, "events.jsonl"))
      .split("\n")
      .flatMap((line) => recordOn(line) ?? []);
    const fits = (event) =>
      Object.entries(match).every(([key, value]) => (event[key] ?? event.data?.[key]) === value);
    return records.filter((event) => (type === null || event.type === type) && fits(event));
  }

  /** What a team with `notify: cat >> told` has been told. */
  told() {
    return this.read("told")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  }

  /** Waits for the `nth` such event. */
  event(type, match = {}, { nth = 1, runId = this.runId } = {}) {
    return until(
      `the journal has ${type} ${JSON.stringify(match)} (${nth})`,
      () => this.events(type, match, runId)[nth - 1],
    );
  }

  /** The pids of the live processes of this project's runs: runners, keepers, views and workers. */
  processes() {
    const table = systemTable();
    const runs = existsSync(this.path(".paneward", "runs"))
      ? readdirSync(this.path(".paneward", "runs"))
      : [];
    return runs.flatMap((runId) => {
      const runDir = this.runDir(runId);
      if (!existsSync(join(runDir, "locks"))) return [];
      const started = ["runner.started", "keeper.started"].flatMap((type) => this.events(type, {}, runId));
      const holders = ["runner", "keeper"].map((lock) => lockHolder(runDir, lock));
      const own = [...holders, ...started.map(({ data }) => data)].filter((who) => isAlive(who, table));
      const socketFolder = this.socketFolder(runId);
      const theirs = table
        .all()
        .filter(
          ({ pid }) =>
            table.carries(pid, `PANEWARD_RUN_DIR=${runDir}`) ||
            table.argv(pid).join(" ").includes(socketFolder),
        );
      return [...new Set([...own, ...theirs].map(({ pid }) => pid))].filter((pid) => pid !== process.pid);
    });
  }

  async #cleanUp() {
    for (const child of this.#children) child.kill("SIGKILL");
    await until("the project's processes are gone", () => {
      const left = this.processes();
      for (const pid of left) signalQuietly(pid, "SIGKILL");
      return left.length === 0;
    });
    const runs = existsSync(this.path(".paneward", "runs"))
      ? readdirSync(this.path(".paneward", "runs"))
      : [];
    for (const runId of runs.filter((id) => existsSync(join(this.runDir(id), "locks")))) {
      rmSync(this.socketFolder(runId), { recursive: true, force: true });
    }
    this.beforeRemoval();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Each task's attempts as "surface:outcome", by task id. */
export function attemptsOf(status) {
  return Object.fromEntries(
    status.tasks.map(({ id, attempts }) => [
      id,
      attempts.map(({ surface, outcome }) => `${surface}:${outcome}`),
    ]),
  );
}

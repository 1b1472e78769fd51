import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { signalQuietly, systemTable } from "../../src/os/identity.js";
import { createZellijProvider } from "../../src/surface/zellij/provider.js";
import { Trial } from "../../src/testing/surface-harness.js";
import { kill } from "./project.js";
import { Tmux } from "./tmux.js";
import { until } from "./until.js";

export const [CURRENT, OLD] = ["0.45.1", "0.43.1"];
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "paneward-test-zellij");

/** A PATH on which `zellij` is that version. */
export function pathWith(version) {
  const program = join(CACHE, version, "bin/zellij");
  if (!existsSync(program))
    throw new Error(`Zellij ${version} is not in ${CACHE}. To install it, run: bash .ci/install-zellij`);
  return `${dirname(program)}:${process.env.PATH}`;
}

const CONFIG = "web_server false\nshow_startup_tips false\nshow_release_notes false\n";
/** The user's shell notes each start of its own, with the server's pid. */
const PROFILE = "echo $PPID >> $HOME/starts\n";

/** A real Zellij with folders of its own. All that runs on its sockets ends with the test. */
export class Zellij {
  folder = realpathSync(mkdtempSync("/tmp/pw-zj-"));
  name = "user";
  userPane = "0";
  hasTyped = false;
  #attached;
  #version;

  /** Plugins are slow to load in a debug build, so the usual layout has no bars. */
  constructor({ attached = true, version = CURRENT, layout = "pane;" } = {}) {
    this.#attached = attached;
    this.#version = version;
    /** What a shell has that is outside Zellij, and would find this one. */
    this.outside = {
      PATH: pathWith(version),
      HOME: this.folder,
      TMPDIR: this.folder,
      SHELL: "/bin/sh",
      ENV: join(this.folder, "profile"),
      TERM: "xterm-256color",
      LANG: "C.UTF-8",
      ZELLIJ_CONFIG_DIR: join(this.folder, "config"),
      ZELLIJ_SOCKET_DIR: join(this.folder, "sockets"),
    };
    /** What a shell in the user's pane has. */
    this.env = { ...this.outside, ZELLIJ: "0", ZELLIJ_SESSION_NAME: this.name, ZELLIJ_PANE_ID: "0" };
    mkdirSync(join(this.folder, "config/layouts"), { recursive: true });
    writeFileSync(join(this.folder, "config/config.kdl"), CONFIG);
    writeFileSync(join(this.folder, "config/layouts/default.kdl"), `layout { ${layout} }`);
    writeFileSync(this.outside.ENV, PROFILE);
    writeFileSync(join(this.folder, "starts"), "");
    onTestFinished(async () => {
      await until("Zellij is gone", () => {
        const left = this.processes();
        for (const { pid } of left) signalQuietly(pid, "SIGKILL");
        return left.length === 0;
      });
      rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
    });
  }

  static async started(options = {}) {
    const zellij = new Zellij(options);
    await zellij.start();
    return zellij;
  }

  /** Its servers and clients, and all that was started in its panes. */
  processes() {
    const table = systemTable();
    return table.all().filter(({ pid }) => table.carries(pid, this.folder));
  }

  starts() {
    return readFileSync(join(this.folder, "starts"), "utf8").split("\n").slice(0, -1).map(Number);
  }

  /** Starts the session. If Zellij has saved one of its name, that is resurrected, and its commands run again. */
  async start() {
    const before = this.starts().length;
    if (this.#attached) this.#openTerminal("attach", "--create", "--force-run-commands", this.name);
    else await this.run("attach", "--create-background", "--force-run-commands", this.name);
    // A server that is called too early crashes, so the user's pane is waited for without a call.
    this.pid = await until("Zellij has started", () => this.starts()[before]);
    if (this.#version === CURRENT)
      await until("Zellij lists the user's pane", async () => (await this.panes()).length > 0);
  }

  #openTerminal(...args) {
    this.tmux ??= new Tmux();
    const variables = Object.entries(this.outside).map((pair) => pair.join("="));
    this.terminal = this.tmux.window(["env", "-i", ...variables, "zellij", ...args]);
  }

  async detach() {
    this.tmux.call("kill-pane", "-t", this.terminal);
    await until("no client is attached", async () => !(await this.focusedPane()));
  }

  run(...args) {
    const options = { env: this.outside, extendEnv: false, cwd: this.folder, stdin: "ignore" };
    return execa("zellij", args, { ...options, reject: false, timeout: 60_000, killSignal: "SIGKILL" });
  }

  /** Zellij turns a few calls away, and those are made again. */
  async act(...action) {
    await until(`Zellij takes ${action[0]}`, async () => {
      const { exitCode, stderr } = await this.run("--session", this.name, "action", ...action);
      if (exitCode === 2) throw new Error(stderr);
      return exitCode === 0;
    });
  }

  /** Zellij may also answer with nothing, or with the answer to another call. */
  #read(start, ...action) {
    return until(`Zellij answers ${action[0]}`, async () => {
      const { stdout } = await this.run("--session", this.name, "action", ...action);
      return start.test(stdout) && stdout;
    });
  }

  /** Its terminal panes, each with its id as paneward gives it. */
  async panes({ plugins = false } = {}) {
    return JSON.parse(await this.#read(/^\[(\]|\s*\{\s*"id")/, "list-panes", "--json", "--all"))
      .filter((row) => row.is_plugin === plugins && !row.is_suppressed)
      .map((row) => ({ ...row, id: String(row.id) }));
  }

  /** Waits until the panes other than the user's are these, each as "TAB / PANE". */
  async holds(wanted) {
    let seen = [];
    const look = async () => {
      const others = (await this.panes()).filter(({ id }) => id !== this.userPane);
      seen = others.map((row) => `${row.tab_name} / ${row.title}`).sort();
      return seen.join() === wanted.join();
    };
    await until(`the panes are ${wanted}`, look).catch((error) => {
      throw new Error(`${error.message} They are ${seen}.`);
    });
  }

  async focusedPane() {
    return /^\d+ +terminal_(\d+)/m.exec(await this.#read(/^CLIENT_ID/, "list-clients"))?.[1];
  }

  async screenOf(id) {
    const file = join(mkdtempSync(join(this.folder, "dump-")), "screen");
    await this.act("dump-screen", "--pane-id", id, "--path", file);
    await until("the screen is dumped", () => existsSync(file));
    return readFileSync(file, "utf8");
  }

  shows(text) {
    return this.tmux.shows(this.terminal, text);
  }

  keys(...keys) {
    this.tmux.keys(this.terminal, ...keys);
  }

  /** Types in the user's pane. Zellij then takes this client for the one whose focus an action moves. */
  async type(text) {
    await until("the user's pane has the keyboard", async () => (await this.focusedPane()) === this.userPane);
    await this.shows(/[$#] *$/m);
    this.keys("-l", text);
    await this.shows(text.slice(0, 20));
    this.hasTyped = true;
  }

  /** Has Zellij save the session for a resurrection, with this in its layout. */
  async saved(pattern) {
    const file = join(
      this.folder,
      ".cache/zellij/contract_version_1/session_info",
      this.name,
      "session-layout.kdl",
    );
    await this.act("save-session");
    await until("the session is saved", () => existsSync(file) && pattern.test(readFileSync(file, "utf8")));
  }

  kill() {
    return kill(this.pid);
  }

  async stop() {
    await until(
      "Zellij takes kill-session",
      async () => (await this.run("kill-session", this.name)).exitCode === 0 || !systemTable().get(this.pid),
    );
  }

  provider(env = this.env) {
    return createZellijProvider(env, () => {});
  }

  /** Opens panes through the provider alone. */
  trial(env = this.env) {
    const trial = new Trial({ createProvider: () => this.provider(env), destroy: () => {} }, this);
    onTestFinished(() => trial.finish());
    return trial;
  }
}

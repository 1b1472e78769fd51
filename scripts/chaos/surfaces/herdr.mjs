import { spawn } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { CONFIG, exchange } from "../../../test/support/herdr/server.mjs";
import { isAlive } from "../processes.mjs";

const SHELL = "/bin/sh";
const START_PATIENCE_MS = 60_000;

export class Herdr {
  static program = "herdr";
  server = null;
  callerEnv = {};
  #stage;
  #folder;
  #socket;
  #usersPanes = [];

  constructor(stage) {
    this.#stage = stage;
    // It is where herdr looks, since the round's folder is its HOME.
    this.#folder = stage.path(".config/herdr");
    this.#socket = join(this.#folder, "herdr.sock");
  }

  /** Null when the server refuses, or is not there. */
  async #call(method, params = {}) {
    const reply = await exchange(this.#socket, JSON.stringify({ id: "chaos", method, params })).catch(
      () => null,
    );
    return reply?.result ?? null;
  }

  async start() {
    // With the last server's saved session goes each shell that herdr would restore in place of a view.
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 5 });
    mkdirSync(this.#folder, { recursive: true });
    writeFileSync(join(this.#folder, "config.toml"), CONFIG);
    const options = { env: { ...this.#stage.env, SHELL }, cwd: this.#stage.project, stdio: "ignore" };
    const child = spawn("herdr", ["server"], { ...options, detached: true });
    const deadline = performance.now() + START_PATIENCE_MS;
    while (!(await this.#call("workspace.list"))) {
      if (performance.now() > deadline)
        throw new Error(`herdr has started, and does not answer at ${this.#socket}.`);
      if (child.exitCode !== null || child.signalCode !== null) return;
      await pause(20);
    }
    const pane = (await this.#call("workspace.create", { focus: true }))?.root_pane;
    this.server = this.#stage.processes().find(({ pid }) => pid === child.pid) ?? null;
    if (!pane) return;
    this.#usersPanes = [pane.pane_id];
    this.callerEnv = {
      HERDR_ENV: "1",
      HERDR_SOCKET_PATH: this.#socket,
      HERDR_WORKSPACE_ID: pane.workspace_id,
      HERDR_PANE_ID: pane.pane_id,
    };
  }

  async panes() {
    if (!this.server || !isAlive(this.server)) return [];
    const panes = (await this.#call("pane.list"))?.panes ?? [];
    // A workspace's first pane is herdr's own shell, also in a workspace that paneward has made on an empty server.
    const isTheUsers = (id) => this.#usersPanes.includes(id) || id.endsWith(":p1");
    return panes.map(({ pane_id }) => pane_id).filter((id) => !isTheUsers(id));
  }

  async closePane(pane_id) {
    return (await this.#call("pane.close", { pane_id })) !== null;
  }

  async shutDown() {
    return (await this.#call("server.stop")) !== null;
  }

  async runInForeground(argv) {
    const root = { type: "pane", command: ["env", "-C", this.#stage.project, ...argv] };
    this.#usersPanes.push((await this.#call("layout.apply", { root })).layout.root.pane_id);
  }

  isTheUsers({ pid, parent, argv }) {
    return pid === this.server?.pid || (parent === this.server?.pid && /^-?(\/bin\/)?sh$/.test(argv[0]));
  }
}

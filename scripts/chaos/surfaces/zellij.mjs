import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { isAlive, kill } from "../processes.mjs";

const SESSION = "user";
const USERS_PANE = "tail -f /dev/null";
const SETTINGS = ["web_server", "show_startup_tips", "show_release_notes", "session_serialization"];
const LAYOUT = `layout { pane command="tail" { args "-f" "/dev/null"; }; }`;
const START_PATIENCE_MS = 15_000;

const isUsersServer = ({ argv }) => argv[1] === "--server" && argv[2].endsWith(`/${SESSION}`);

export class Zellij {
  static program = "zellij";
  server = null;
  callerEnv = {};
  #stage;
  #folders;

  constructor(stage) {
    this.#stage = stage;
    this.#folders = { ZELLIJ_CONFIG_DIR: stage.path("zellij"), ZELLIJ_SOCKET_DIR: stage.path("sockets") };
    this.callerEnv = { ...this.#folders, ZELLIJ: "0", ZELLIJ_SESSION_NAME: SESSION, ZELLIJ_PANE_ID: "0" };
    mkdirSync(stage.path("zellij/layouts"), { recursive: true });
    writeFileSync(stage.path("zellij/config.kdl"), SETTINGS.map((name) => `${name} false\n`).join(""));
    writeFileSync(stage.path("zellij/layouts/default.kdl"), LAYOUT);
  }

  /** A call whose server is killed can spin for ever, so each has a short deadline. */
  #call(...args) {
    return this.#stage.run("timeout", ["--signal=KILL", "10", "zellij", ...args], this.#folders);
  }

  #act(...action) {
    return this.#call("--session", SESSION, "action", ...action);
  }

  /** A server that is called too early crashes, so its first pane is waited for without a call. */
  async start() {
    // A server that is still shutting down, or that never came up, would be taken for the session.
    this.#stage.processes().filter(isUsersServer).forEach(kill);
    rmSync(this.#stage.path("sockets/contract_version_1", SESSION), { force: true });
    await this.#call("attach", "--create-background", SESSION);
    for (const end = performance.now() + START_PATIENCE_MS; performance.now() < end; await pause(50)) {
      const all = this.#stage.processes();
      const servers = all.filter(isUsersServer);
      const hasPane = ({ pid }) => all.some(({ parent, argv }) => parent === pid && argv[0].endsWith("tail"));
      this.server = servers.find(hasPane) ?? null;
      if (this.server || servers.length === 0) return;
    }
  }

  /** A healthy Zellij answers a few calls with nothing, and those are made again. */
  async panes() {
    for (let tries = 0; tries < 5 && this.server && isAlive(this.server); tries++) {
      const { stdout } = await this.#act("list-panes", "--json");
      if (!stdout.startsWith("[") || !stdout.endsWith("]")) continue;
      return JSON.parse(stdout)
        .filter((row) => !row.is_plugin && row.terminal_command?.includes("view.cjs"))
        .map(({ id }) => `terminal_${id}`);
    }
    return [];
  }

  async closePane(id) {
    return (await this.#act("close-pane", "--pane-id", id)).exitCode === 0;
  }

  async shutDown() {
    return (await this.#call("kill-session", SESSION)).exitCode === 0;
  }

  /** Zellij cannot be relied on to start a program exactly once, so this one runs beside it. */
  runInForeground([program, ...args]) {
    this.#stage.run(program, args, this.callerEnv);
  }

  isTheUsers(candidate) {
    return isUsersServer(candidate) || candidate.argv.join(" ").includes(USERS_PANE);
  }
}

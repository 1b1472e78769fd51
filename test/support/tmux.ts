import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { identify, isAlive, signalQuietly } from "../../src/os/identity.js";
import { until } from "./until.js";

/** A real tmux server on a private socket, with one session "user". It ends with the test. */
export class Tmux {
  #folder = mkdtempSync("/tmp/pw-tmux-");
  #servers = [];
  #options;
  socket = join(this.#folder, "socket");

  constructor({ config = "", env = {}, size = [160, 48] } = {}) {
    this.#options = {
      size,
      env: { PATH: process.env.PATH, HOME: this.#folder, LANG: "C.UTF-8", SHELL: "/bin/sh", ...env },
    };
    writeFileSync(join(this.#folder, "tmux.conf"), config);
    this.start();
    onTestFinished(async () => {
      for (const server of this.#servers) if (isAlive(server)) signalQuietly(server.pid, "SIGKILL");
      await until("tmux is gone", () => !this.#servers.some((server) => isAlive(server)));
      rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
    });
  }

  /** Starts the server, or starts it again on the same socket. */
  start() {
    const [cols, rows] = this.#options.size.map(String);
    const session = [
      "new-session",
      "-d",
      "-s",
      "user",
      "-x",
      cols,
      "-y",
      rows,
      "-P",
      "-F",
      "#{pid} #{pane_id}",
    ];
    const kept = [";", "set-option", "-t", "user", "destroy-unattached", "off"];
    const [pid, pane] = this.call(
      "-f",
      join(this.#folder, "tmux.conf"),
      ...session,
      "sleep",
      "86400",
      ...kept,
    ).split(" ");
    this.pid = Number(pid);
    this.userPane = pane;
    this.#servers.push(identify(this.pid));
    /** What a shell in the user's pane has. */
    this.env = { TMUX: `${this.socket},${pid},0`, TMUX_PANE: pane };
  }

  call(...args) {
    const options = {
      env: this.#options.env,
      encoding: "utf8",
      timeout: 30_000,
      stdio: ["ignore", "pipe", "pipe"],
    };
    return execFileSync("tmux", ["-u", "-S", this.socket, ...args], options).trimEnd();
  }

  /** A format's value for every pane. */
  panes(format = "#{pane_id}") {
    return this.call("list-panes", "-a", "-F", format).split("\n");
  }

  /** Runs an argv in a new window, with these variables added, and gives its pane. */
  window(argv, { cwd = "/", env = {} } = {}) {
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    return this.call(
      "new-window",
      "-d",
      "-t",
      "user:",
      "-c",
      cwd,
      "-P",
      "-F",
      "#{pane_id}",
      "env",
      ...variables,
      ...argv,
    );
  }

  screen(pane, ...flags) {
    // tmux 3.2 pads each line with the spaces that it has room for.
    return this.call("capture-pane", "-p", "-J", "-t", pane, ...flags).replace(/ +$/gm, "");
  }

  /** Waits until a pane shows the text, and gives its screen. */
  async shows(pane, text) {
    const has = (screen) => (typeof text === "string" ? screen.includes(text) : text.test(screen));
    try {
      return await until(`pane ${pane} shows ${text}`, () => [this.screen(pane)].find(has));
    } catch (error) {
      throw new Error(`${error.message} It shows:\n${this.screen(pane)}`);
    }
  }

  keys(pane, ...keys) {
    this.call("send-keys", "-t", pane, ...keys);
  }
}

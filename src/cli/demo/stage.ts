import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../core/team.js";
import { ownProgram } from "../../os/own-programs.js";
import { runTmux } from "../../surface/tmux/client.js";

const CALL_DEADLINE_MS = 10_000;
const ARRANGE = ["select-layout", "main-horizontal"];

const CONFIG = `
set -g default-shell /bin/sh
set -s escape-time 10
set -g status-position top
set -g status-style "bg=blue,fg=brightwhite,bold"
set -g status-format[0] " #{@caption}"
set -g main-pane-height 66%
set -g pane-active-border-style default
set-hook -g client-resized "${ARRANGE.join(" ")}"
bind -n C-c detach-client
`;

/** A tmux server of the demo's own: its socket and its configuration are in the demo's folder. */
export class Stage {
  readonly #folder: string;
  readonly #socket: string;
  readonly #env: Environment;
  #client: ChildProcess | null = null;
  #clientGone: Promise<unknown> = Promise.resolve();

  constructor(folder: string, env: Environment) {
    this.#folder = folder;
    this.#socket = join(folder, "tmux");
    this.#env = env;
  }

  #call(...commands: string[][]): Promise<string> {
    return runTmux(this.#socket, commands, this.#env, AbortSignal.timeout(CALL_DEADLINE_MS));
  }

  /** Starts the server, and gives the variables that a shell in its first pane would have. */
  async start(): Promise<Environment> {
    const config = join(this.#folder, "tmux.conf");
    writeFileSync(config, CONFIG);
    const { columns = 0, rows = 0 } = process.stdout;
    const size = ["-x", String(Math.max(80, columns)), "-y", String(Math.max(24, rows) - 1)];
    // Should this process be killed outright, the first pane clears away the folder and the server.
    const sweeper = ["/bin/sh", "-c", 'sleep 120; rm -rf "$1"; kill $PPID', "sh", this.#folder];
    const session = ["new-session", "-d", "-s", "demo", ...size, "-P", "-F", "#{pid} #{pane_id}", ...sweeper];
    const [pid, pane = ""] = (await this.#call(["-f", config, ...session])).trim().split(" ");
    return { TMUX: `${this.#socket},${pid},0`, TMUX_PANE: pane };
  }

  /** Puts the dashboard above the workers, in the window that has `pane`. Leaving the dashboard detaches the client. */
  async arrange(pane: string, stateDir: string): Promise<void> {
    const colour = this.#env.NO_COLOR ? ["-e", "NO_COLOR=1"] : [];
    const watch = [...ownProgram("paneward.cjs"), "watch", "--state-dir", stateDir];
    await this.#call(
      ["select-window", "-t", pane],
      [
        "split-window",
        "-bf",
        "-t",
        pane,
        ...colour,
        "/bin/sh",
        "-c",
        '"$@"; tmux detach-client',
        "sh",
        ...watch,
      ],
      // Until the dashboard has started, the title would be the machine's name.
      ["select-pane", "-T", "paneward watch"],
      ARRANGE,
    );
  }

  /** Shows the server on this terminal. Gives true once the person has detached, and false if it cannot be shown. */
  attach(): Promise<boolean> {
    const client = spawn("tmux", ["-u", "-S", this.#socket, "attach"], { env: this.#env, stdio: "inherit" });
    const gone = new Promise<boolean>((resolve) => {
      client.once("error", () => resolve(false)).once("exit", (code) => resolve(code === 0));
    });
    this.#client = client;
    this.#clientGone = gone;
    return gone;
  }

  async caption(text: string): Promise<void> {
    await this.#call(["set-option", "-g", "@caption", text]);
  }

  async closePane(pane: string): Promise<void> {
    await this.#call(["kill-pane", "-t", pane], ARRANGE);
  }

  /** Gives the terminal back. With `-E`, the client leaves no "[detached]" behind. */
  async detach(): Promise<void> {
    if (!this.#client) return;
    await this.#call(["detach-client", "-s", "demo", "-E", "true"]).catch(() => this.#client?.kill());
    await this.#clientGone;
  }

  stop(): void {
    spawnSync("tmux", ["-S", this.#socket, "kill-server"], {
      env: this.#env,
      stdio: "ignore",
      timeout: CALL_DEADLINE_MS,
    });
  }
}

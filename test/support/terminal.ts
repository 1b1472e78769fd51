import { quoteCommand } from "../../src/core/quote.js";
import { CLI } from "./project.js";
import { Tmux } from "./tmux.js";
import { until } from "./until.js";

/** The built CLI on a real terminal: a tmux pane whose shell notes its exit code and the terminal's settings. */
export class Terminal {
  #project;

  /** Unless `inside`, the CLI is not told that the pane is tmux's. */
  constructor(project, args, { size = [80, 24], env = {}, inside = false, tmux = new Tmux({ size }) } = {}) {
    const script = [
      "echo earlier output; stty -g > stty.before",
      `sh -c 'echo $$ > cli.pid; exec "$@"' sh ${quoteCommand(["env", ...Object.entries(env).map((pair) => pair.join("=")), process.execPath, CLI, ...args])}`,
      "code=$?; stty -g > stty.after; echo $code > cli.code; exec sleep 600",
    ];
    this.#project = project;
    this.tmux = tmux;
    this.pane = tmux.window([...(inside ? [] : ["env", "-u", "TMUX"]), "sh", "-c", script.join("\n")], {
      cwd: project.dir,
      env: project.env,
    });
  }

  shows(text) {
    return this.tmux.shows(this.pane, text);
  }

  /** Presses keys, named as tmux names them, and waits for what they should bring. */
  press(keys, text) {
    this.tmux.keys(this.pane, ...[keys].flat());
    return this.shows(text ?? "");
  }

  format(format) {
    return this.tmux.call("display-message", "-p", "-t", this.pane, format);
  }

  hearsBell() {
    return until("the bell has rung", () => this.format("#{window_bell_flag}") === "1");
  }

  async pid() {
    return Number(await this.#project.written("cli.pid"));
  }

  async exitCode() {
    return Number(await this.#project.written("cli.code"));
  }

  /** Waits until the CLI has exited, and the terminal is as it was before. */
  async restored() {
    await this.exitCode();
    const modes = "#{alternate_on}#{cursor_flag}#{wrap_flag}#{m:paneward*,#{pane_title}}";
    await until("the terminal's modes are back", () => this.format(modes) === "0110");
    await this.shows("earlier output");
    return this.#project.read("stty.before") === this.#project.read("stty.after");
  }
}

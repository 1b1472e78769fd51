import { Terminal } from "../terminal.js";
import { until } from "../until.js";

const PATIENCE_MS = 45_000;

/** A person at a terminal of their own, in which the built CLI runs with `args`. */
export class Person extends Terminal {
  constructor(run, args, patienceMs = PATIENCE_MS) {
    super(run.project, args, { size: [100, 40] });
    this.patienceMs = patienceMs;
  }

  screen() {
    return this.tmux.screen(this.pane);
  }

  async until(what, look) {
    try {
      return await until(what, look, this.patienceMs);
    } catch (error) {
      throw new Error(`${error.message}\n${this.screen()}`);
    }
  }

  sees(pattern) {
    return this.until(`the screen shows ${pattern}`, () => pattern.test(this.screen()));
  }

  /** An agent's UI takes an Enter soon after text for a paste, so it is pressed until `isTaken`. */
  async sends(text, isTaken) {
    this.tmux.keys(this.pane, "-l", text);
    await this.until(`the screen shows ${text}`, () => this.screen().includes(text));
    let nextPressMs = Date.now() + 300;
    await this.until(`${text} is taken`, () => {
      if (isTaken()) return true;
      if (Date.now() < nextPressMs) return false;
      nextPressMs = Date.now() + 2000;
      this.tmux.keys(this.pane, "Enter");
      return false;
    });
  }
}

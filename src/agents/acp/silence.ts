import type { Environment } from "../../core/team.js";
import { after } from "../../os/timer.js";
import type { AgentProcess } from "./agent-process.js";

const VARIABLE = "PANEWARD_ACP_SILENCE";
const DEFAULT_SECONDS = { start: 120, turn: 1200 };

/** Gives up on an agent that owes an answer and says nothing. A tool that is at work may take any time. */
export class Silence {
  readonly #agent: AgentProcess;
  readonly #seconds: number;
  #cancel = (): void => {};

  constructor(agent: AgentProcess, env: Environment) {
    this.#agent = agent;
    this.#seconds = Number(env[VARIABLE]);
    agent.signal.addEventListener("abort", () => this.excuse());
  }

  /** Starts the wait anew. */
  expect(what: keyof typeof DEFAULT_SECONDS): void {
    this.excuse();
    if (this.#agent.signal.aborted) return;
    const seconds = this.#seconds > 0 ? this.#seconds : DEFAULT_SECONDS[what];
    const remedy = (): string =>
      `If it needs longer, set ${VARIABLE} to more seconds in its env.${this.#agent.lastWords()}`;
    this.#cancel = after(seconds * 1000, () =>
      what === "start"
        ? this.#agent.break(
            `did not start an ACP session within ${seconds} s. ${remedy()}`,
            "preflight_failed",
          )
        : this.#agent.break(`said nothing for ${seconds} s in the middle of a turn. ${remedy()}`),
    );
  }

  excuse(): void {
    this.#cancel();
  }
}

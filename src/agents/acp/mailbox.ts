import type { Recorder } from "./recorder.js";
import type { Supervisor } from "./supervisor.js";

/** What the agent has yet to be told: why calls were refused, steering messages, and what a person has typed. */
export class Mailbox {
  readonly #supervisor: Supervisor;
  readonly #recorder: Recorder;
  #refusals: string[] = [];
  #messages: string[] = [];

  constructor(supervisor: Supervisor, recorder: Recorder) {
    this.#supervisor = supervisor;
    this.#recorder = recorder;
  }

  get isEmpty(): boolean {
    return this.#refusals.length + this.#messages.length === 0;
  }

  add(message: string): void {
    this.#messages.push(message);
  }

  addRefusal(refusal: string): void {
    this.#refusals.push(refusal);
  }

  async hasMessages(): Promise<boolean> {
    const steering = await this.#supervisor.steering();
    return this.#messages.push(...steering) > 0;
  }

  take(): string[] {
    const all = [...this.#refusals, ...this.#messages];
    [this.#refusals, this.#messages] = [[], []];
    return all;
  }

  /** Takes the messages in mid-turn. A refusal may end the turn unanswered, so it waits for the next. */
  async takeInTurn(): Promise<string[]> {
    await this.hasMessages();
    const all = this.#messages.splice(0);
    for (const text of all) this.#recorder.add({ type: "prompt", text });
    return all;
  }
}

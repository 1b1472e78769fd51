import { codeOf, refusal } from "../core/errors.js";
import type { HeldCall, Params, Reply, WorkerMethod } from "../core/requests/schema.js";
import { type AskOptions, ask, type BrokerAddress } from "./client.js";
import { type CallToHold, holdCall } from "./hold-call.js";
import { type HoldOutcome, NOBODY_ANSWERS } from "./worker-api.js";

/** A worker's exchanges with its run, as its commands and the MCP tools share them. */
export class WorkerClient {
  readonly address: BrokerAddress;
  readonly #options: AskOptions;

  constructor(address: BrokerAddress, options: AskOptions) {
    this.address = address;
    this.#options = options;
  }

  request<M extends WorkerMethod | "answer" | "retry">(method: M, params: Params<M>): Promise<Reply<M>> {
    return ask(this.address, method, params, this.#options);
  }

  /** Waits until the call is decided. `onPending` is called if that takes a person. */
  async hold(call: CallToHold, onPending?: (held: HeldCall) => void): Promise<HoldOutcome> {
    const held = await holdCall(this.address, call, this.#options);
    const { id } = held;
    if (held.status === "pending") onPending?.(held);
    try {
      return await this.request("await-call", { id });
    } catch (error) {
      if (codeOf(error) !== "token_refused") throw error;
      return { id, status: "cancelled", reason: "This attempt is over." };
    }
  }

  async ask(text: string, onAsked?: (id: string) => void): Promise<{ id: string; answer: string }> {
    const { id } = await this.request("ask", { text });
    onAsked?.(id);
    const { answer, unattended } = await this.request("await-answer", { id });
    if (unattended) throw refusal("unattended", NOBODY_ANSWERS.message, NOBODY_ANSWERS.remedy);
    if (answer === null)
      throw refusal("question_withdrawn", `Question ${id} was withdrawn.`, "Ask it again.");
    return { id, answer };
  }

  /** Whether the worker's own task is an agent task. */
  async ownTask(): Promise<{ isAgent: boolean }> {
    // Loaded on use, because they bring all of the core with them.
    const [{ RunStore }, { requireWorker }] = await Promise.all([
      import("../journal/store.js"),
      import("../core/requests/index.js"),
    ]);
    const { task } = requireWorker(new RunStore(this.address.runDir).state, this.address.token);
    return { isAgent: task.plan.kind === "agent" };
  }
}

export function describeDecision({ id, status, reason }: HoldOutcome): string {
  return `Call ${id} ${status === "expired" ? "has" : "was"} ${status}${reason ? `: ${reason}` : "."}`;
}

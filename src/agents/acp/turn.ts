import { EventEmitter, once } from "node:events";
import { LIMITS } from "../../core/limits.js";
import type { ApiError } from "../classify.js";
import { textAt } from "../json.js";
import { summarize } from "../tool-call.js";
import { describeCall, mergeCall, outputOf } from "./calls.js";
import type { Dialect } from "./dialect.js";
import type { Recorder } from "./recorder.js";
import { ACP_TOOLS } from "./tools.js";

/** The record keeps this much of what a tool gave back. */
const OUTPUT_CHARACTERS = 64 * 1024;
const LATE_INPUT_MS = 5000;

/** Why the client has cut a turn short. */
export type Cut = { by: "person" } | { by: "messages" } | { by: "retries"; error: ApiError };

/** What the agent says and does from a prompt to its reply. */
export class Turn {
  /** The model's last message, unless a tool call has followed it. */
  answer = "";
  isHeard = false;
  cut: Cut | null = null;
  /** Aborted when the turn is cut short or has ended. */
  readonly over = new AbortController();
  readonly #recorder: Recorder;
  readonly #describe: (toolCall: unknown) => ReturnType<typeof describeCall>;
  readonly #dialect: Dialect;
  #messageId: string | null = null;
  /** The calls that have not ended. */
  readonly #open = new Map<string, object>();
  readonly #shown = new Set<string>();
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(recorder: Recorder, dialect: Dialect, cwd: string) {
    this.#recorder = recorder;
    this.#dialect = dialect;
    this.#describe = (toolCall) => describeCall(dialect, toolCall, cwd);
  }

  get hasOpenCalls(): boolean {
    return this.#open.size > 0;
  }

  #hear(): void {
    if (!this.isHeard) this.#recorder.add({ type: "heard" });
    this.isHeard = true;
  }

  /** Gives whether a tool has begun to run or has ended, if so. */
  take(update: unknown): "begun" | "ended" | null {
    const kind = textAt(update, "sessionUpdate");
    if (kind === "tool_call" || kind === "tool_call_update") return this.#takeCall(update);
    const text = kind === "agent_message_chunk" && textAt(update, "content.text");
    if (!text) return null;
    this.#hear();
    const messageId = textAt(update, "messageId") ?? this.#messageId;
    if (messageId !== this.#messageId) {
      [this.answer, this.#messageId] = ["", messageId];
      this.#recorder.flush();
    }
    this.answer += text;
    if (this.answer.length > 2 * LIMITS.resultBytes) {
      this.answer = this.answer.slice(-LIMITS.resultBytes);
      this.#recorder.flush();
    }
    this.#recorder.say(text);
    return null;
  }

  #show(id: string, toolCall: unknown): boolean {
    if (this.#shown.has(id)) return false;
    this.#shown.add(id);
    const { tool, input } = this.#describe(toolCall);
    this.#recorder.add({ type: "call", tool, input });
    return true;
  }

  #takeCall(update: unknown): "begun" | "ended" | null {
    this.#hear();
    const id = textAt(update, "toolCallId") ?? "";
    const isNew = textAt(update, "sessionUpdate") === "tool_call";
    // A last update of a call that has ended opens nothing.
    if (!isNew && !this.#open.has(id) && this.#shown.has(id)) return null;
    if (isNew) {
      this.answer = "";
      if (!this.#open.has(id)) this.#shown.delete(id);
    }
    const toolCall = mergeCall(this.#open.get(id), update);
    this.#open.set(id, toolCall);
    this.#changes.emit("change");
    const status = textAt(toolCall, "status") ?? "pending";
    if (status === "pending") return null;
    const hasBegun = this.#show(id, toolCall);
    if (status === "in_progress") return hasBegun ? "begun" : null;
    this.#open.delete(id);
    // What was said meanwhile may be a subagent's.
    this.answer = "";
    const call = this.#describe(toolCall);
    this.#recorder.add({
      type: "output",
      text: outputOf(toolCall).slice(0, OUTPUT_CHARACTERS),
      ...(!ACP_TOOLS.readOnly.includes(call.tool) && { of: summarize(call, ACP_TOOLS, call.cwd) }),
    });
    return "ended";
  }

  /** Describes the call of a request for permission, with all that has been said of it. */
  async asked(request: unknown): Promise<ReturnType<typeof describeCall>> {
    this.#hear();
    this.answer = "";
    const id = textAt(request, "toolCallId") ?? "";
    const signal = AbortSignal.timeout(LATE_INPUT_MS);
    const isPending = (): boolean => textAt(this.#open.get(id), "status") === "pending";
    while (this.#dialect.inputComesLate && isPending() && !signal.aborted)
      await once(this.#changes, "change", { signal }).catch(() => {});
    const known = this.#open.get(id);
    const toolCall = mergeCall(known, request);
    if (known) this.#open.set(id, { ...toolCall, status: textAt(known, "status") });
    this.#show(id, toolCall);
    return this.#describe(toolCall);
  }
}

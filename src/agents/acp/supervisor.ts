// The client makes the same hook calls as other agents do, within its own process.

import { type BrokerAddress, workerAddress } from "../../broker/client.js";
import { createHookApi } from "../../broker/hook-api.js";
import type { HookApi } from "../../broker/worker-api.js";
import type { NextMove } from "../../core/decide/budget.js";
import { parseObject } from "../../wire/lines.js";
import { runHook } from "../hook.js";
import type { AgentSession } from "../host.js";
import { at, textAt } from "../json.js";
import { steeringText } from "../permission.js";
import { Spending } from "../spending.js";
import type { ToolCall } from "../tool-call.js";
import type { Start } from "./dialect.js";
import { Breakdown } from "./failure.js";

/** What the client tells its run, and asks of it. */
export class Supervisor {
  readonly #start: Start;
  readonly #address: BrokerAddress;
  readonly #api: HookApi;
  #spending: Promise<Spending | null> | undefined;
  #session: AgentSession | null = null;

  constructor(start: Start) {
    this.#start = start;
    this.#address = workerAddress(start.env);
    this.#api = createHookApi(this.#address);
  }

  async #hook(event: string, fields: object = {}, api: HookApi = this.#api): Promise<unknown> {
    const input = {
      hook_event_name: event,
      session_id: this.#session?.sessionId,
      transcript_path: this.#session?.recordFile,
      ...fields,
    };
    const answer = parseObject(await runHook(JSON.stringify(input), api, this.#start.env));
    if (at(answer, "continue") === false) throw new Breakdown(textAt(answer, "stopReason") ?? "");
    return answer;
  }

  async opened(session: AgentSession): Promise<void> {
    this.#session = session;
    await this.#hook("SessionStart", { source: "new" });
  }

  async prompted(): Promise<void> {
    await this.#hook("UserPromptSubmit");
  }

  async interrupted(): Promise<void> {
    await this.#hook("Interrupt");
  }

  async failed(message: string): Promise<void> {
    await this.#hook("StopFailure", { error: message });
  }

  /** A person has sent a message in mid-turn. */
  typed(): Promise<void> {
    return this.#api.signal(null, { kind: "typed" });
  }

  /** Gives the agent's next turn, if it has one. It waits while the task has live children. */
  async answered(text: string): Promise<string | null> {
    return textAt(await this.#hook("Stop", { last_assistant_message: text }), "reason");
  }

  /** Gives null for a call that may run, and otherwise why it may not. */
  async decide(
    { tool, input, cwd }: ToolCall & { cwd: string },
    signal: AbortSignal,
  ): Promise<string | null> {
    const answer = await this.#hook(
      "PermissionRequest",
      { tool_name: tool, tool_input: input, cwd },
      createHookApi(this.#address, signal),
    );
    const decision = at(answer, "hookSpecificOutput.decision");
    if (textAt(decision, "behavior") === "allow") return null;
    return textAt(decision, "message") ?? "paneward did not approve this call.";
  }

  async steering(): Promise<string[]> {
    return (await this.#api.inbox()).map((message) => steeringText([message]));
  }

  /** Gives false if a budget forbids the agent's next move. The attempt is then over. */
  async allows(next: NextMove): Promise<boolean> {
    if (!this.#start.plan.hasBudget) return true;
    this.#spending ??= Spending.of({ ...this.#start, api: this.#api });
    return (await (await this.#spending)?.allows(next)) ?? true;
  }
}

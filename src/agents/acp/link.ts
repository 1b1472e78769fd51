import { existsSync } from "node:fs";
import type { NextMove } from "../../core/decide/budget.js";
import { classifyError } from "../classify.js";
import { amountAt, at, textAt } from "../json.js";
import { callOfModel, type ModelCall } from "../prices/model-call.js";
import { summarize } from "../tool-call.js";
import { AgentProcess } from "./agent-process.js";
import type { Client, Dialect, Listener, Setup, Start } from "./dialect.js";
import { apiErrorOf } from "./failure.js";
import type { Mailbox } from "./mailbox.js";
import type { Recorder } from "./recorder.js";
import type { Handlers } from "./sdk.js";
import { chooseModel, currentModel, initialize, mcpProof, openSession } from "./session.js";
import { Silence } from "./silence.js";
import type { Supervisor } from "./supervisor.js";
import { ACP_TOOLS } from "./tools.js";
import { type Cut, Turn } from "./turn.js";

/** An agent would go on for minutes, while paneward could wait or turn to another. */
const MOST_RETRIES = 2;
const CANCEL_PATIENCE_MS = 10_000;

/** What all of an attempt's processes share. */
export interface Attempt extends Start {
  dialect: Dialect;
  recorder: Recorder;
  supervisor: Supervisor;
  mailbox: Mailbox;
}

function callOfReply(usage: unknown, model: string): ModelCall {
  const count = (name: string): number => amountAt(usage, name) ?? 0;
  return {
    ...callOfModel(model),
    input: count("inputTokens"),
    output: count("outputTokens") + count("thoughtTokens"),
    cacheRead: count("cachedReadTokens"),
    cacheWrite: count("cachedWriteTokens"),
  };
}

/** A session in one process of the agent. */
export class Link {
  sessionId = "";
  isLoadable = false;
  readonly #attempt: Attempt;
  readonly #setup: Setup;
  readonly #agent: AgentProcess;
  readonly #silence: Silence;
  #listener: Listener = {};
  #model = "unknown";
  #turn: Turn | null = null;
  #onReplay: ((update: unknown) => void) | undefined;
  /** The prompts that have yet to be answered, and the looks for messages that may add one. */
  readonly #pending = new Set<Promise<unknown>>();
  #deciding = 0;
  #budgetCheck: Promise<unknown> = Promise.resolve();

  constructor(attempt: Attempt, setup: Setup) {
    this.#attempt = attempt;
    this.#setup = setup;
    this.#agent = new AgentProcess(attempt, attempt.dialect, setup, {
      onUpdate: ({ sessionId, update }) => this.#onUpdate(sessionId, update),
      onPermission: (request) => this.#onPermission(request),
      onOther: (method) => this.#listener.methods?.[method]?.() ?? null,
    });
    this.#silence = new Silence(this.#agent, attempt.env);
  }

  get isAlive(): boolean {
    return !this.#agent.signal.aborted;
  }

  /** Loads that session, or makes a new one. `onReplay` gets the updates that tell its past. */
  async open(savedId: string | null, onReplay?: (update: unknown) => void): Promise<void> {
    const { dialect, order } = this.#attempt;
    this.#silence.expect("start");
    const method = await initialize(this.#agent, this.#attempt);
    this.isLoadable = method !== null;
    this.#onReplay = onReplay;
    const saved = savedId === null ? null : { sessionId: savedId, method };
    const session = await openSession(this.#agent, this.#attempt, this.#setup.hasMcp ?? false, saved);
    this.sessionId = session.sessionId;
    if (!dialect.setUp || dialect.keepsModel) await chooseModel(this.#agent, this.#attempt, session);
    const model = order.model ?? currentModel(session) ?? this.#model;
    this.#model = dialect.modelOf?.(model) ?? model;
    this.#listener = (await this.#setup.listen?.(this.#client())) ?? {};
    this.#silence.excuse();
  }

  #client(): Client {
    const { mailbox, order } = this.#attempt;
    return {
      sessionId: this.sessionId,
      model: this.#model,
      beside: (work) => this.#beside(work),
      signal: this.#agent.signal,
      stir: () => this.#stir(),
      spent: (call, next = "unknown") => {
        this.#attempt.recorder.keep({ type: "usage", call });
        this.#checkBudget(next);
      },
      retrying: (failures, error) => {
        if (failures <= (order.mayRetry ? MOST_RETRIES : 0)) return;
        // Whatever its wording, the agent expects the error to pass.
        const errorClass = classifyError(error, order.errors, Date.now()).errorClass ?? "server_error";
        this.cut({ by: "retries", error: { ...error, errorClass } });
      },
      decide: (toolCall) => this.#decide(toolCall),
      takeMessages: () => mailbox.takeInTurn(),
    };
  }

  /** Nothing waits for this work, so its failure has to end the turn. */
  #beside(work: Promise<unknown>): void {
    work.catch((error) => this.#agent.break(`had to be stopped: ${apiErrorOf(error).message}`));
  }

  /** The agent does not wait for this, so it is killed where a hook would hold it. */
  #checkBudget(next: NextMove): void {
    const stop = (isAllowed: boolean): unknown =>
      isAllowed || this.#agent.break("was stopped, since its attempt is over.");
    this.#budgetCheck = this.#budgetCheck.then(() => this.#attempt.supervisor.allows(next)).then(stop);
    this.#beside(this.#budgetCheck);
  }

  #stir(): void {
    if (this.#turn && !this.#turn.hasOpenCalls && this.#deciding === 0) this.#silence.expect("turn");
    else if (this.#turn) this.#silence.excuse();
  }

  #onUpdate(sessionId: string, update: unknown): void {
    const { recorder, dialect } = this.#attempt;
    const turn = this.#turn;
    if (turn === null) return void this.#onReplay?.(update);
    if (sessionId !== this.sessionId) return void this.#stir();
    this.#listener.onUpdate?.(update);
    const totalUsd = textAt(update, "cost.currency") === "USD" && amountAt(update, "cost.amount");
    if (totalUsd && !this.#setup.listen) recorder.keep({ type: "cost", totalUsd });
    const tool = turn.take(update);
    this.#stir();
    if (tool === "begun") this.#checkBudget("tool");
    // The agent reads such a prompt once its tool has ended. Sent only then, it would miss the next request.
    if (tool !== null && dialect.steeredBy === "second-prompt") this.#track(this.#promptAgain(turn));
  }

  async #promptAgain(turn: Turn): Promise<unknown> {
    const messages = turn.cut ? [] : await this.#attempt.mailbox.takeInTurn();
    return messages.length > 0 ? this.#send(messages.join("\n\n")) : null;
  }

  #track(work: Promise<unknown>): void {
    // `run` takes its outcome.
    work.catch(() => {});
    this.#pending.add(work);
  }

  async #decide(toolCall: unknown): Promise<string | null> {
    const turn = this.#turn;
    if (turn === null || turn.cut) return "The turn is over.";
    this.#deciding++;
    try {
      this.#stir();
      const call = await turn.asked(toolCall);
      await this.#budgetCheck;
      const { supervisor, mailbox, dialect } = this.#attempt;
      const name = summarize(call, ACP_TOOLS, call.cwd);
      const isOvertaken = dialect.steeredBy === "cut" && (await mailbox.hasMessages());
      const refusal = isOvertaken
        ? "A message came first. Make the call again if it still applies."
        : (dialect.objectTo?.(call) ?? (await supervisor.decide(call, turn.over.signal)));
      return refusal && `This call was not run: ${name}\n${refusal}`;
    } finally {
      this.#deciding--;
      this.#stir();
    }
  }

  /** "Always" is never chosen, since the agent would then stop asking. */
  async #onPermission({
    toolCall,
    options,
  }: Parameters<Handlers["onPermission"]>[0]): Promise<string | null> {
    const { mailbox, dialect } = this.#attempt;
    const turn = this.#turn;
    const refusal = await this.#decide(toolCall);
    // An answer would send the model on, while its process is being ended.
    const never = new Promise<never>(() => {});
    if (turn === null || turn.over.signal.aborted) return this.isAlive ? null : never;
    const optionOf = (kind: string): string | null =>
      options.find((option) => option.kind === kind)?.optionId ?? null;
    if (refusal === null) return optionOf("allow_once");
    // The reply has no place for a reason, so that comes as a message.
    mailbox.addRefusal(refusal);
    if (dialect.steeredBy !== "cut") return optionOf("reject_once");
    this.cut({ by: "messages" });
    return never;
  }

  #send(text: string): Promise<unknown> {
    return this.#agent.request("session/prompt", {
      sessionId: this.sessionId,
      prompt: [{ type: "text", text }],
    });
  }

  /** Ends the turn that is under way, and keeps what it has done. */
  cut(why: Cut): void {
    const turn = this.#turn;
    if (turn === null || turn.cut) return;
    turn.cut = why;
    turn.over.abort();
    if (this.#attempt.dialect.cancelDropsTurn) return void this.#beside(this.#agent.stop());
    this.#beside(this.#agent.notify("session/cancel", { sessionId: this.sessionId }));
    setTimeout(() => this.#turn === turn && this.#beside(this.#agent.stop()), CANCEL_PATIENCE_MS).unref();
  }

  /** Sends a prompt, and waits for the end of its turn. `error` is what the agent answered in place of a reply. */
  async run(text: string): Promise<{ turn: Turn; stopReason: string | null; error?: unknown }> {
    const { recorder, dialect, plan } = this.#attempt;
    const turn = new Turn(recorder, dialect, plan.cwd);
    this.#turn = turn;
    this.#stir();
    this.#track(this.#send(text));
    let stopReason: string | null = null;
    try {
      for (const work of this.#pending) {
        const reply = await work;
        stopReason = textAt(reply, "stopReason") ?? stopReason;
        const usage = !this.#setup.listen && at(reply, "usage");
        if (usage) recorder.keep({ type: "usage", call: callOfReply(usage, this.#model) });
      }
      return { turn, stopReason };
    } catch (error) {
      return { turn, stopReason, error };
    } finally {
      this.#turn = null;
      turn.over.abort();
      this.#onReplay = undefined;
      this.#pending.clear();
      this.#silence.excuse();
      recorder.flush();
      await this.#listener.catchUp?.();
    }
  }

  /** Whether the agent was given paneward's MCP server, and has not started it. */
  get lacksMcp(): boolean {
    return !this.#setup.hasMcp && !existsSync(mcpProof(this.#attempt.attemptDir));
  }

  kill(): void {
    this.#agent.kill();
  }

  stop(): Promise<void> {
    return this.#agent.stop();
  }
}

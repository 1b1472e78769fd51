import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { ApiError } from "../classify.js";
import { apiErrorOf, Breakdown } from "./failure.js";
import { type Attempt, Link } from "./link.js";
import { type History, historyOf } from "./records.js";
import { reminderOf } from "./reminder.js";
import { Unloadable } from "./session.js";

const NO_ANSWER = "You ended your turn without an answer. Finish the task, and say what you did.";

const HALTS: Record<string, string> = {
  max_tokens: "stopped at its limit on tokens",
  max_turn_requests: "stopped at its limit on requests in one turn",
  refusal: "refused to go on",
  cancelled: "cancelled its own turn",
};

/** How the work on a prompt has ended. */
export type Ending = "answered" | "interrupted" | "halted" | "failed";

/** An attempt's conversation, across the agent's processes. */
export class Conversation {
  sessionId: string | null;
  readonly #attempt: Attempt;
  #recordFile: string;
  #link: Link | null = null;
  #isAnnounced = false;
  #prompts = 0;
  #isInterrupted = false;
  #hasWarned = false;
  /** What the agent has dropped, to be sent again. */
  #forgotten: string[] = [];
  /** Goes before each prompt to a new process, until its model has answered one. */
  #reminder: string | null = null;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
    const { plan, dialect } = attempt;
    this.sessionId = plan.session?.sessionId ?? null;
    this.#recordFile = plan.session?.recordFile ?? "";
    if (plan.session && dialect.forgetsFailedPrompt) this.#forgotten = this.history().unheard;
  }

  history(): History {
    return historyOf(this.#recordFile);
  }

  /** Makes this the attempt's session. */
  async announce(sessionId: string, isLoadable: boolean): Promise<void> {
    const { recorder, supervisor, attemptDir, plan } = this.#attempt;
    if (this.#isAnnounced && sessionId === this.sessionId) return;
    if (sessionId !== this.sessionId) {
      this.#recordFile = join(attemptDir, `acp-session${this.#isAnnounced ? `-${Date.now()}` : ""}.jsonl`);
      recorder.keep({ type: "opened", cwd: realpathSync(plan.cwd), isLoadable }, this.#recordFile);
    }
    recorder.file = this.#recordFile;
    [this.sessionId, this.#isAnnounced] = [sessionId, true];
    await supervisor.opened({ sessionId, recordFile: recorder.file });
  }

  /** Starts the agent in the session, unless it is there. */
  async connect(onReplay?: (update: unknown) => void): Promise<Link> {
    if (this.#link?.isAlive) return this.#link;
    await this.disconnect();
    const { dialect, recorder } = this.#attempt;
    const link = new Link(this.#attempt, (await dialect.setUp?.(this.#attempt)) ?? { args: [] });
    this.#link = link;
    try {
      await link.open(this.sessionId, onReplay);
    } catch (error) {
      if (!(error instanceof Unloadable)) throw error;
      recorder.keep({ type: "gone" }, this.#recordFile);
      if (this.history().isHeard || (this.#prompts === 0 && !this.#attempt.plan.silent)) throw error;
      // Nothing was done in it, and an agent may not save such a session.
      await this.disconnect();
      this.sessionId = null;
      return this.connect();
    }
    await this.announce(link.sessionId, link.isLoadable);
    this.#reminder = reminderOf(this.history().ended);
    return link;
  }

  /** No second process may have the session, so this returns only when the agent has gone. */
  async disconnect(): Promise<void> {
    await this.#link?.stop();
    this.#link = null;
  }

  /** For the moment before this process ends. */
  abandon(): void {
    this.#link?.kill();
    this.#attempt.recorder.flush();
  }

  interrupt(): void {
    this.#isInterrupted = true;
    this.#link?.cut({ by: "person" });
  }

  async #fail(error: ApiError): Promise<Ending> {
    const { recorder, supervisor, dialect } = this.#attempt;
    recorder.add({ type: "error", error: dialect.correctError?.(error) ?? error });
    await supervisor.failed(error.message);
    return "failed";
  }

  #halt(how: string): Ending {
    this.#attempt.recorder.add({ type: "halt", text: `${this.#attempt.order.title} ${how}.` });
    return "halted";
  }

  async #turn(text: string): Promise<Awaited<ReturnType<Link["run"]>> | null> {
    const { recorder, dialect, plan, order } = this.#attempt;
    const isOpening = this.#prompts++ === 0 && !plan.silent;
    // A headless log's reader puts the attempt's prompt before it.
    if (isOpening && !plan.interactive) recorder.keep({ type: "prompt", text });
    else recorder.add({ type: "prompt", text, ...(!isOpening && { isLater: true }) });
    const link = await this.connect();
    const sent = [...this.#forgotten, text];
    const whole = (this.#reminder === null ? sent : [this.#reminder, ...sent]).join("\n\n");
    const ran = this.#isInterrupted ? null : await link.run(whole);
    if (ran?.turn.isHeard) this.#reminder = null;
    this.#forgotten = !ran || (dialect.forgetsFailedPrompt && !ran.turn.isHeard && !ran.turn.cut) ? sent : [];
    if (ran?.turn.isHeard && link.lacksMcp && !this.#hasWarned) {
      this.#hasWarned = true;
      const lack = `${order.title} has not started paneward's MCP server, so it has no tools such as ask and add.`;
      recorder.add({ type: "notice", text: [lack, dialect.mcpRemedy].filter(Boolean).join(" ") });
    }
    return ran;
  }

  /** Puts a turn's answer to the run. Gives the agent's next turn, if it has one. */
  async answer(text: string): Promise<string | null> {
    const { recorder, supervisor, mailbox } = this.#attempt;
    recorder.add({ type: "answer", text });
    const next = await supervisor.answered(text);
    if (next === null && mailbox.isEmpty) recorder.add({ type: "rest" });
    return next;
  }

  /** Has the agent work on a prompt, and on all that comes for it meanwhile. */
  async work(prompt: string): Promise<Ending> {
    const { recorder, supervisor, mailbox } = this.#attempt;
    this.#isInterrupted = false;
    await this.connect();
    await supervisor.prompted();
    for (let text = prompt; ; ) {
      const ran = await this.#turn(text);
      if (ran === null || this.#isInterrupted) {
        // A person who exits as the answer appears has come too late to interrupt it.
        const answer = ran?.stopReason === "end_turn" && ran.turn.answer.trim();
        if (answer) recorder.keep({ type: "answer", text: answer });
        recorder.add({ type: "interrupted" });
        await supervisor.interrupted();
        return "interrupted";
      }
      const { turn, stopReason, error } = ran;
      if (turn.cut?.by === "retries") return this.#fail(turn.cut.error);
      if (!turn.cut && error instanceof Breakdown) throw error;
      if (!turn.cut && error !== undefined) return this.#fail(apiErrorOf(error));
      const hasNews = !mailbox.isEmpty;
      const answer = turn.answer.trim();
      // After a refusal, some agents end their turn, and some call that a cancel.
      if (hasNews) text = mailbox.take().join("\n\n");
      else if (stopReason !== "end_turn")
        return this.#halt(HALTS[stopReason ?? ""] ?? `ended its turn with the reason ${stopReason}`);
      else if (answer === "" && text === NO_ANSWER)
        return this.#halt("ended its turn without an answer, twice");
      else if (answer === "") text = NO_ANSWER;
      else {
        const next = await this.answer(answer);
        if (next === null) return "answered";
        [text, this.#isInterrupted] = [next, false];
      }
    }
  }
}

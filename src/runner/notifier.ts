import { messageOf, PanewardError } from "../core/errors.js";
import type { RunEvent } from "../core/events/index.js";
import { commandFor } from "../core/quote.js";
import { type NoticeText, noticeOf } from "../core/report/notice.js";
import { mayNeedPerson } from "../core/report/waiting.js";
import type { FinalStatus } from "../core/state.js";
import { toArgv } from "../core/team.js";
import type { RunnerContext } from "../effects/context.js";
import type { Controller } from "../effects/pane-controller.js";
import { FORMAT } from "../journal/layout.js";
import { type Notice, Notices } from "../keeper/notices.js";
import { Children } from "../os/children.js";
import { withDeadline } from "../os/timer.js";

const LONGEST_NOTICE = 200;
/** A foreground `run` replaces a dead runner within this time, and then nobody needs to be notified. */
const SELF_RESUME_MS = 2000;
const KEEPER_DEADLINE_MS = 2000;

/** Tells people when one of them is needed: through the multiplexer, and through the team's `notify` command. */
export class Notifier {
  readonly #context: RunnerContext;
  readonly #controller: Controller;
  /** For when the keeper cannot take a notice. */
  readonly #own = new Notices(new Children());
  readonly #sending = new Set<Promise<unknown>>();
  #events: RunEvent[] = [];
  #hasLeft = false;

  constructor(context: RunnerContext, controller: Controller) {
    this.#context = context;
    this.#controller = controller;
  }

  see(event: RunEvent): void {
    if (mayNeedPerson(event.type)) this.#events.push(event);
  }

  /**
   * Sends the notices for the events seen so far. Called once the state is at rest, so that nobody is notified of a
   * call that its approval mode lets through.
   */
  flush(): void {
    const told = this.#events.splice(0).flatMap((event) => {
      const notice = noticeOf(this.#context.store.state, event, Date.now());
      if (notice) this.#send({ ...event, ...notice });
      return notice ?? [];
    });
    const more = told.length > 1 ? ` (and ${told.length - 1} more)` : "";
    if (told[0]) void this.#show(told[0].message, more);
  }

  /** tmux refuses a command of more than a few kilobytes, and a question may be longer. */
  #show(message: string, more = ""): Promise<void> {
    return this.#controller.notify(`paneward: ${message.slice(0, LONGEST_NOTICE)}${more}`);
  }

  #noticeWith(payload: object): Notice | null {
    const { store, env } = this.#context;
    const { notify, baseDir } = store.setup.team;
    return notify === null ? null : { argv: toArgv(notify), cwd: baseDir, env: env(), payload };
  }

  #aboutRun(type: string, data: object, text: NoticeText): object {
    return { v: FORMAT, runId: this.#context.store.runId, type, data, ...text };
  }

  async #deliver(notice: Notice): Promise<void> {
    const byKeeper = async () => this.#context.keeper().callIfKnown("notify", notice);
    const reply = await byKeeper().catch(() => null);
    if (!reply && this.#hasLeft) return;
    const failure = reply ? reply.failure : await this.#own.send(notice);
    if (failure !== null) this.#context.warn("The notify command failed.", failure);
  }

  #send(payload: object): void {
    const notice = this.#noticeWith(payload);
    if (!notice) return;
    const sending = this.#deliver(notice).finally(() => this.#sending.delete(sending));
    this.#sending.add(sending);
  }

  #interruption(error?: unknown): NoticeText {
    const { store } = this.#context;
    const why = error === undefined ? "Its runner has gone." : messageOf(error);
    const remedy = error instanceof PanewardError ? error.remedy : commandFor(store, "resume");
    return { message: `Run ${store.runId} is interrupted. ${why}`, remedy };
  }

  async #leaveWord(text: NoticeText | null): Promise<void> {
    if (this.#context.store.setup.team.notify === null) return;
    const notice = text && this.#noticeWith(this.#aboutRun("run.interrupted", {}, text));
    const call = () => this.#context.keeper().callIfKnown("last-words", { notice, delayMs: SELF_RESUME_MS });
    // A failure is ignored: the runner's loop handles a lost keeper, and gives the next keeper this notice again.
    await withDeadline("The keeper", KEEPER_DEADLINE_MS, call).catch(() => {});
  }

  /** Has the keeper send a notice if this runner is killed. */
  guard(): Promise<void> {
    return this.#leaveWord(this.#interruption());
  }

  async #sendLast(type: string, data: object, text: NoticeText): Promise<void> {
    this.#send(this.#aboutRun(type, data, text));
    await Promise.all([this.#show(text.message), ...this.#sending]);
    await this.#leaveWord(null);
  }

  /** The keeper goes on with the notices that it has been given. */
  leave(): void {
    this.#hasLeft = true;
  }

  finished(status: FinalStatus): Promise<void> {
    const message = `Run ${this.#context.store.runId} has ended: ${status.replace("_", " ")}.`;
    return this.#sendLast("run.finished", { status }, { message, remedy: null });
  }

  gaveUp(error: unknown): Promise<void> {
    return this.#sendLast("run.interrupted", {}, this.#interruption(error));
  }
}

import { latestOutput } from "../agents/last-output.js";
import { reachWarnings } from "../agents/rule-reach.js";
import { refusal, usageError } from "../core/errors.js";
import type { RunEvent } from "../core/events/index.js";
import { commandFor } from "../core/quote.js";
import { groupStatus, resultText } from "../core/report/groups.js";
import { inboxOf } from "../core/report/inbox.js";
import { taskStatus } from "../core/report/status.js";
import type { ApprovalStatus, QuestionStatus, RunStatus, TaskStatusName } from "../core/report/types.js";
import { requireOperator } from "../core/requests/index.js";
import type { OperatorMethod, Params, Reply } from "../core/requests/schema.js";
import { familyOf, requireTask } from "../core/select.js";
import type { ApprovalMode, Environment } from "../core/team.js";
import { requireJobProviders } from "../jobs/require-providers.js";
import { lockHolder, requireWithinReach } from "../journal/lock.js";
import { RunStore } from "../journal/store.js";
import type { Spares } from "../os/spares.js";
import { pickVariables } from "../os/variables.js";
import type { RunnerHandle } from "../runner/handle.js";
import { detectMultiplexer } from "../surface/detect.js";
import { MULTIPLEXER_VARIABLES } from "../surface/variables.js";
import type { TaskInput } from "../team/input.js";
import { type TeamWarning, warningsOf } from "../team/warnings.js";
import { cancelWork } from "./cancel.js";
import { changedFile } from "./changed-file.js";
import { checkOptions, DRIVE_OPTIONS, MERGE_OPTIONS } from "./check-options.js";
import { drive } from "./drive.js";
import type { DroppedWorktree } from "./drop.js";
import { withDiff } from "./held-edits.js";
import type { MergedTask } from "./merge.js";
import { askAsOperator } from "./operator.js";
import type { DriveOptions, MergeOptions } from "./options.js";
import { requireOwnUi } from "./own-ui.js";
import { untilGone } from "./presence.js";
import { type EventOptions, type LogOptions, streamEvents, streamLogs } from "./streams.js";
import type { TaskDiff } from "./task-diff.js";

export interface CallDecision {
  id: string;
  taskId: string;
  status: "approved" | "denied";
  /** The task's approval mode afterwards. */
  mode: ApprovalMode;
}

interface RetryOptions {
  /** Stop a live attempt first, or repeat a success. */
  force?: boolean | undefined;
  /** Also run again what ran on the old work. */
  dependants?: boolean | undefined;
  /** Until the run ends, deny what would wait for a person. */
  unattended?: boolean | undefined;
}

interface ApproveOptions {
  /** Also switch the call's task to the approval mode that lets such calls through. */
  always?: boolean | undefined;
  /** The allow rules to add to the run. */
  like?: string | string[] | undefined;
}

interface DenyOptions {
  reason?: string | undefined;
}

export interface TaskResult {
  runId: string;
  taskId: string;
  status: TaskStatusName;
  result: string | null;
}

/** One run, live or ended. Get it from `startRun` or `openRun`. Refusals are thrown as `PanewardError`. */
export class Run {
  readonly id: string;
  /** The run's folder. */
  readonly dir: string;
  #store: RunStore;
  readonly #env: Environment;
  readonly #spares: Spares | undefined;
  #runner: RunnerHandle | null = null;

  constructor(runDir: string, env: Record<string, string>, spares?: Spares) {
    this.#spares = spares;
    this.#store = new RunStore(runDir);
    this.#env = env;
    this.id = this.#store.runId;
    this.dir = runDir;
  }

  async #ask<M extends OperatorMethod>(method: M, params: Params<M>): Promise<Reply<M>> {
    requireWithinReach(this.#store);
    return askAsOperator(this.#store, this.#env, method, params);
  }

  status(): RunStatus {
    const status = this.#store.status();
    this.#store.saveSnapshot(false);
    return { ...status, approvals: status.approvals.map((call) => withDiff(this.#store, call)) };
  }

  /** Warnings about settings of the run's team that are valid, but probably not what was meant. */
  warnings(): TeamWarning[] {
    const { setup, state } = this.#store;
    return [...warningsOf(setup.team), ...reachWarnings(setup.team, state.rules.deny)];
  }

  /** Returns a warning if the team file has changed since the run began. `retry` ignores such changes. */
  changedFile(): Promise<TeamWarning | null> {
    return changedFile(this.#store, this.#env);
  }

  /** Settles when the run has ended, or has lost its runner and is `interrupted`. */
  async wait(): Promise<RunStatus> {
    await (this.#runner?.done ?? requireWithinReach(this.#store));
    await untilGone(this.#store, ["runner"]);
    // Loading the runner's last snapshot is quicker than reading every event that was written during the wait.
    this.#store = new RunStore(this.dir);
    return this.status();
  }

  /** The run's events in the journal's order. */
  events(options: EventOptions = {}): AsyncGenerator<RunEvent> {
    this.#store.sync();
    return streamEvents(this.#store, options.onlyNew ? this.#store.offset : 0, options);
  }

  /** What a task has printed, or an agent's conversation. */
  logs(taskId: string, options: LogOptions = {}): AsyncGenerator<Uint8Array> {
    return streamLogs(this.#store, taskId, options);
  }

  /** A task's whole result, or null while the task has none. A group's result combines the results of its tasks. */
  result(taskId: string): TaskResult {
    const { state, read } = this.#store;
    this.#store.sync();
    const task = requireTask(state, taskId);
    const { id, status } = task.plan.group
      ? groupStatus(state, task)
      : taskStatus(state, task, Date.now(), read);
    return { runId: this.id, taskId: id, status, result: resultText(state, task, read) };
  }

  /** All that a task has changed in its worktree, committed or not. With `stat`, the patch is left out. */
  async diff(taskId: string, options: { stat?: boolean | undefined } = {}): Promise<TaskDiff> {
    return (await import("./task-diff.js")).diffOf(this.#store, taskId, options.stat ?? false, this.#env);
  }

  /** Lands the work of ended tasks one by one, from this process. Throws at the first task that cannot land. */
  async merge(taskIds: string | string[], options: MergeOptions = {}): Promise<MergedTask[]> {
    checkOptions("merge", options, MERGE_OPTIONS);
    const { mergeTask, tasksToMerge } = await import("./merge.js");
    const ids = new Set(
      [taskIds].flat().flatMap((name) => tasksToMerge(this.#store, name, this.#env, options.force ?? false)),
    );
    const merged: MergedTask[] = [];
    for (const id of ids) merged.push(await mergeTask(this.#store, id, this.#env, options));
    return merged;
  }

  /** Removes ended tasks' worktrees and branches. Work that has not landed is discarded only with `force`. */
  async drop(
    taskIds: string | string[],
    options: { force?: boolean | undefined } = {},
  ): Promise<DroppedWorktree[]> {
    this.#store.sync();
    const named = [...new Set([taskIds].flat())].map((taskId) => ({ store: this.#store, taskId }));
    return (await import("./drop.js")).dropWorktrees(named, options.force ?? false, this.#env);
  }

  /** The last lines of a task's latest attempt, as plain text that is safe to show. */
  lastOutput(taskId: string, lines = 10): string[] {
    this.#store.sync();
    const attempt = requireTask(this.#store.state, taskId).attempts.at(-1);
    return attempt ? latestOutput(this.#store, attempt, lines) : [];
  }

  /** Held calls and questions, oldest first. Filtering by a task includes the task's children. */
  inbox(filter: { taskId?: string | undefined; status?: string | undefined } = {}): {
    approvals: ApprovalStatus[];
    questions: QuestionStatus[];
  } {
    const { state, read } = this.#store;
    this.#store.sync();
    const tasks = new Set(
      filter.taskId === undefined ? state.tasks.values() : familyOf(state, requireTask(state, filter.taskId)),
    );
    const { approvals, questions } = inboxOf(
      tasks,
      (status) => status === (filter.status ?? status),
      read,
      state.rules.allow,
    );
    return { approvals: approvals.map((call) => withDiff(this.#store, call)), questions };
  }

  /** Gives an interrupted run a runner. It refuses with `run_locked` if the run has one. */
  async resume(options: DriveOptions = {}): Promise<{ missingVariables: string[] }> {
    checkOptions("resume", options, DRIVE_OPTIONS);
    const { signal } = options;
    requireWithinReach(this.#store);
    this.#store.sync();
    requireOperator(this.#store.state, this.#env.PANEWARD_TOKEN ?? null);
    requireJobProviders(this.#store, options.jobProviders);
    if (options.unattended && !lockHolder(this.dir, "runner")) await this.#ask("unattended", {});
    const runner = await drive(this.#store, this.#env, { ...options, spares: this.#spares });
    this.#runner = runner;
    // The cancel fails if the run has just ended by itself, and then there is nothing left to cancel.
    const cancel = (): void => void this.cancel().catch(() => {});
    const forget = (): void => signal?.removeEventListener("abort", cancel);
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    runner.done.then(forget, forget);
    return { missingVariables: runner.missingVariables };
  }

  /** Lets this process exit. A detached runner goes on. A runner in this process leaves the run `interrupted`. */
  leave(): void {
    this.#runner?.leave();
    this.#runner = null;
  }

  /** Adds a task to the live run. Adding an id again changes nothing, and gives false. */
  async add(id: string, task: (TaskInput & { optional?: boolean }) | string | string[]): Promise<boolean> {
    if (typeof id !== "string")
      throw usageError("bad_option", "A task's id is a string.", 'Write: run.add("build", "npm run build")');
    const keys = typeof task === "string" || Array.isArray(task) ? { run: task } : { ...task };
    return (await this.#ask("add-task", { id, task: keys })).created;
  }

  /** Lets a run that was started with `keepOpen` end once its tasks have ended. Returns whether the run was open. */
  async seal(): Promise<boolean> {
    this.#store.sync();
    const { open } = this.#store.state;
    await this.#ask("seal", {});
    return open;
  }

  /** Cancels one task with its children, or the whole run. With no runner alive, it does the stopping itself. */
  async cancel(taskId?: string): Promise<void> {
    await cancelWork(this.#store, this.#env, taskId ?? null);
  }

  /**
   * Queues tasks again, together with their skipped dependants. With `dependants`, it also queues the tasks that ran on
   * the old work. If the run then has no runner, call `resume`.
   */
  async retry(taskIds: string | string[], options: RetryOptions = {}): Promise<void> {
    const { force = false, dependants = false } = options;
    const tasks = [taskIds].flat();
    const [task] = tasks;
    if (task === undefined) throw usageError("bad_option", "No task is named.", 'Write: run.retry("test")');
    if (tasks.length === 1 && !dependants) await this.#ask("retry", { task, force });
    else await this.#ask("retry-tasks", { tasks, force, dependants });
    if (options.unattended) await this.#ask("unattended", {});
  }

  /**
   * Starts an ended task's agent in its own UI, for `paneward open` or `attach` to show. With `move`, a live headless
   * agent goes on in its UI. If the run then has no runner, call `resume`.
   */
  async open(taskId: string, options: { move?: boolean | undefined } = {}): Promise<void> {
    requireOwnUi(this.#store, taskId);
    await this.#ask("open", { task: taskId, move: options.move ?? false });
  }

  /** Sends an ended task's agent back to work in its conversation. If the run then has no runner, call `resume`. */
  async revise(
    taskId: string,
    text: string,
    { dependants }: Pick<RetryOptions, "dependants"> = {},
  ): Promise<void> {
    this.#store.sync();
    const afterAttempt = requireTask(this.#store.state, taskId).attempts.length;
    await this.#ask("revise", { task: taskId, text, afterAttempt, dependants });
  }

  /** Ends an interactive task as a success with its last answer, once its agent is between turns. */
  async finish(taskId: string): Promise<void> {
    await this.#ask("finish", { task: taskId });
  }

  /** Lifts a lockout, and gives whether there was one. New panes open where this process is. */
  async unlock(): Promise<boolean> {
    const inside = detectMultiplexer(this.#env, process.pid).kind;
    return (await this.#ask("unlock", { inside, env: pickVariables(this.#env, MULTIPLEXER_VARIABLES) }))
      .wasLockedOut;
  }

  async #decide(
    named: string | string[],
    { like, ...verdict }: Omit<Params<"decide-calls">, "ids">,
  ): Promise<CallDecision | CallDecision[]> {
    const ids = [named].flat();
    const [id] = ids;
    if (id === undefined) throw usageError("bad_option", "No call is named.", 'Give an id, such as "a1".');
    // A runner of an earlier version knows `decide` but not `decide-calls`, so `decide` is used where it is enough.
    const replies =
      ids.length === 1 && like.length === 0
        ? [await this.#ask("decide", { id, ...verdict })]
        : (await this.#ask("decide-calls", { ids, like, ...verdict })).decisions;
    const decisions = replies.map(({ status, ...rest }): CallDecision => {
      if (status === "approved" || status === "denied") return { ...rest, status };
      throw refusal(
        "already_decided",
        `Call ${rest.id} is already ${status}.`,
        commandFor(this.#store, "approvals"),
      );
    });
    return Array.isArray(named) ? decisions : (decisions[0] as CallDecision);
  }

  /** Approves one call or several. If one of them is not pending, none is approved. */
  approve(id: string, options?: ApproveOptions): Promise<CallDecision>;
  approve(ids: string[], options?: ApproveOptions): Promise<CallDecision[]>;
  approve(ids: string | string[], { always = false, like = [] }: ApproveOptions = {}): Promise<unknown> {
    return this.#decide(ids, { approve: true, always, like: [like].flat() });
  }

  deny(id: string, options?: DenyOptions): Promise<CallDecision>;
  deny(ids: string[], options?: DenyOptions): Promise<CallDecision[]>;
  deny(ids: string | string[], { reason }: DenyOptions = {}): Promise<unknown> {
    return this.#decide(ids, { approve: false, reason: reason ?? null, like: [] });
  }

  /** Sets the approval mode of the run or of one task. Null clears the mode. Returns the mode that then applies. */
  async setMode(mode: ApprovalMode | null, taskId?: string): Promise<ApprovalMode> {
    return (await this.#ask("mode", { mode, task: taskId ?? null })).mode;
  }

  /**
   * Changes the given limits of the run's budget, or of one task's. Null lifts a limit. Returns the tasks that the
   * budget had stopped and that are queued again. If the run then has no runner, call `resume`.
   */
  async setBudget(
    { cost, tokens }: { cost?: number | null | undefined; tokens?: number | null | undefined },
    taskId?: string,
  ): Promise<string[]> {
    const isBad = (limit: number | null | undefined, isWellFormed: (limit: unknown) => boolean): boolean =>
      limit !== undefined && limit !== null && !(isWellFormed(limit) && limit > 0);
    if (isBad(cost, Number.isFinite) || isBad(tokens, Number.isSafeInteger))
      throw usageError(
        "bad_option",
        "A budget's limit is a number above zero, or null.",
        "Write: run.setBudget({ cost: 20 })",
      );
    return (await this.#ask("budget", { task: taskId ?? null, cost, tokens })).tasks;
  }

  async answer(id: string, text: string): Promise<void> {
    await this.#ask("answer", { id, text });
  }

  async steer(taskId: string, text: string): Promise<void> {
    await this.#ask("steer", { task: taskId, text });
  }
}

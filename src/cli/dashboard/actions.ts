import { withDiff } from "../../api/held-edits.js";
import { liveAttempt, paneInReach } from "../../core/dashboard/offers.js";
import { codeOf } from "../../core/errors.js";
import type { ApprovalStatus } from "../../core/report/types.js";
import { hasEnded, liveChildren } from "../../core/select.js";
import type { Task } from "../../core/state.js";
import type { Environment } from "../../core/team.js";
import type { Viewpoint } from "../../surface/viewpoint.js";
import { addNewTask } from "../operator-add.js";
import { confirmation, type Dialog, TextPrompt } from "./dialogs.js";
import { approvalPage, logPage, questionPage } from "./pages.js";
import type { Screen } from "./screen.js";
import type { Shown } from "./view.js";

/** What an action may use. */
export interface Desk extends Shown {
  env: Environment;
  screen: Screen;
  viewpoint: Viewpoint;
  open(dialog: Dialog): void;
  /** Runs `work`, and then shows the sentence that it returns, or its error. */
  perform(work: () => Promise<string> | string): void;
}

export function showLog(desk: Desk, task: Task): void {
  desk.open(logPage(desk.board, task));
}

async function attachTo({ run, screen }: Desk, task: Task): Promise<string> {
  const { attachTerminal } = await import("../attach-terminal.js");
  const ending = await screen.lend(() => attachTerminal(run.dir, task.plan.id, process.stdout));
  return ending === "left" ? "" : `The worker of ${task.plan.id} has ended.`;
}

export function attach(desk: Desk, task: Task): void {
  desk.perform(() => (liveAttempt(task) ? attachTo(desk, task) : `${task.plan.id} has no live worker.`));
}

/** Goes to the task's pane. If no pane is in reach, attaches to its live worker, or else shows its log. */
export function goTo(desk: Desk, task: Task): void {
  const pane = paneInReach(task, desk.board.reaches);
  if (pane) desk.perform(async () => ((await desk.viewpoint.focus(pane)) ? "" : attachTo(desk, task)));
  else if (liveAttempt(task)) attach(desk, task);
  else showLog(desk, task);
}

function request(desk: Desk, send: () => Promise<unknown>, sentence: string): void {
  desk.perform(() => send().then(() => sentence));
}

/** The selected task's first call or question. If the task has none, the call or question that has waited longest. */
function firstOf<T extends { taskId: string }>(asks: T[], task: Task): T | undefined {
  return asks.find(({ taskId }) => taskId === task.plan.id) ?? asks[0];
}

function askWhyNot(desk: Desk, { id, taskId }: ApprovalStatus): void {
  const deny = (reason: string): void =>
    request(desk, () => desk.run.deny(id, { reason: reason || undefined }), `Denied ${id}.`);
  desk.open(new TextPrompt(`Deny ${id} of ${taskId}. Reason, if any`, deny, { optional: true }));
}

export function deny(desk: Desk, task: Task): void {
  const call = firstOf(desk.board.run.approvals, task);
  if (call) askWhyNot(desk, call);
  else desk.perform(() => "No call is waiting for approval.");
}

/** Shows each suggested rule for the person to edit, and then approves the call with all of the rules. */
function approveLike(desk: Desk, call: ApprovalStatus, like: string[] = []): void {
  const { id, suggestedRules } = call;
  const draft = suggestedRules[like.length];
  if (draft === undefined)
    request(desk, () => desk.run.approve(id, { like }), `Approved ${id}, and allowed ${like.join(", ")}.`);
  else
    desk.open(
      new TextPrompt("Allow in this run", (rule) => approveLike(desk, call, [...like, rule]), { draft }),
    );
}

function review(desk: Desk, call: ApprovalStatus): Dialog {
  const { id, taskId, effect } = call;
  const approve = (always: boolean): void =>
    request(desk, () => desk.run.approve(id, { always }), `Approved ${id}.`);
  return approvalPage(withDiff(desk.board.store, call), desk.place, (verdict) => {
    const scope = effect === "edit" ? "edits" : "calls";
    if (verdict === "deny") askWhyNot(desk, call);
    else if (verdict === "like") approveLike(desk, call);
    else if (verdict === "approve") approve(false);
    else desk.open(confirmation(`Approve this and all later ${scope} of ${taskId}?`, () => approve(true)));
  });
}

/** Opens a held call or a question. */
export function respond(desk: Desk, task: Task): void {
  const { approvals, questions } = desk.board.run;
  const ask = firstOf([...approvals, ...questions], task);
  if (!ask) desk.perform(() => "Nothing is waiting for an approval or an answer.");
  else if ("key" in ask) desk.open(review(desk, ask));
  else
    desk.open(
      questionPage(ask, desk.place, (text) =>
        request(desk, () => desk.run.answer(ask.id, text), `Answered ${ask.id}.`),
      ),
    );
}

export function steer(desk: Desk, task: Task): void {
  const { id } = task.plan;
  if (hasEnded(task)) desk.perform(() => `${id} has ended.`);
  else
    desk.open(
      new TextPrompt(`Tell ${id}`, (text) => request(desk, () => desk.run.steer(id, text), `Sent to ${id}.`)),
    );
}

/**
 * Gives the run a runner if it needs one. Returns `sentence`, plus any of the run's variables that are not set here.
 */
export async function drive({ run, board }: Desk, sentence: string): Promise<string> {
  board.refresh();
  if (board.run.status !== "interrupted") return sentence;
  try {
    const { missingVariables } = await run.resume({ detached: true });
    run.leave();
    return missingVariables.length > 0
      ? `${sentence} Not set here: ${missingVariables.join(", ")}`
      : sentence;
  } catch (error) {
    if (codeOf(error) !== "run_locked") throw error;
    return sentence;
  }
}

export function retry(desk: Desk, task: Task): void {
  const { id } = task.plan;
  const live = task.phase === "active";
  const force = live || task.phase === "succeeded";
  const question = live
    ? `Stop ${id} and start it again?`
    : force
      ? `${id} has succeeded. Run it again?`
      : `Retry ${id}?`;
  const again = (): void =>
    desk.perform(() => desk.run.retry(id, { force }).then(() => drive(desk, `Retrying ${id}.`)));
  if (task.phase === "queued") desk.perform(() => `${id} is in the queue already.`);
  else desk.open(confirmation(question, again));
}

export function resume(desk: Desk): void {
  const { status } = desk.board.run;
  desk.perform(async () => {
    if (status !== "interrupted") return "Only an interrupted run can be resumed.";
    await desk.run.seal();
    return drive(desk, "Resumed.");
  });
}

export function cancelTask(desk: Desk, task: Task): void {
  const { id } = task.plan;
  const cancel = (): void => request(desk, () => desk.run.cancel(id), `Cancelled ${id}.`);
  if (hasEnded(task) && liveChildren(desk.board.store.state, task).length === 0)
    desk.perform(() => `${id} has ended.`);
  else desk.open(confirmation(`Cancel ${id}?`, cancel));
}

export function cancelRun(desk: Desk): void {
  const question = desk.place ? `Cancel the whole run ${desk.run.id}?` : "Cancel the whole run?";
  if (desk.board.run.endedAt) desk.perform(() => "The run has ended.");
  else desk.open(confirmation(question, () => request(desk, () => desk.run.cancel(), "")));
}

/** Asks for an id and then for the work: a shell command, or `@AGENT` and a prompt. */
export function addTask(desk: Desk): void {
  const askForWork = (id: string): void => {
    const add = (text: string): void => {
      const [, agents, prompt = ""] = /^@(\S+)\s*(.*)$/s.exec(text) ?? [];
      const task = agents ? { agent: agents.split(","), prompt } : { run: text };
      request(desk, () => addNewTask(desk.run, id, task), `Added ${id}.`);
    };
    desk.open(new TextPrompt("Its command, or @AGENT and a prompt", add));
  };
  if (desk.board.run.endedAt) desk.perform(() => "The run has ended.");
  else if (desk.board.run.status === "interrupted")
    desk.perform(() => "The runner is gone. R resumes the run.");
  else desk.open(new TextPrompt("The new task's id", askForWork));
}

export function unlock(desk: Desk): void {
  desk.perform(async () =>
    (await desk.run.unlock()) ? "New tasks get panes again." : "There was no lockout.",
  );
}

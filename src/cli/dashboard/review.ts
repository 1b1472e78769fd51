import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { text as textOf } from "node:stream/consumers";
import type { MergedTask } from "../../api/merge.js";
import { workOf } from "../../api/task-diff.js";
import { canRevise } from "../../core/dashboard/offers.js";
import { codeOf, type Problem } from "../../core/errors.js";
import { hasEnded, keyOf } from "../../core/select.js";
import type { Task } from "../../core/state.js";
import { attemptFile } from "../../journal/layout.js";
import { RunStore } from "../../journal/store.js";
import { parseObject } from "../../wire/lines.js";
import { readableDiff } from "../../workspace/diff.js";
import { describeMerged } from "../render/merged.js";
import { type Desk, drive } from "./actions.js";
import { confirmation, TextPrompt } from "./dialogs.js";
import { diffPage } from "./pages.js";

export function showDiff(desk: Desk, task: Task): void {
  const { run, env } = desk;
  const { id } = task.plan;
  const next = { e: revise, m: merge, x: drop };
  const text = Promise.resolve()
    .then(() => workOf(new RunStore(run.dir), id, env))
    .then((work) => readableDiff(work, env));
  // The page opens before the diff is ready, so that keys meant for the page do not go to the task list.
  const page = diffPage(desk.board, task, (key) => next[key](desk, task));
  desk.open(page);
  desk.perform(() => page.fill(text).then(() => ""));
}

export function revise(desk: Desk, task: Task): void {
  const { id } = task.plan;
  const send = (text: string): void =>
    desk.perform(() => desk.run.revise(id, text).then(() => drive(desk, `Sent ${id} back to work.`)));
  if (canRevise(task)) desk.open(new TextPrompt(`Send ${id} back with`, send));
  else
    desk.perform(() => (hasEnded(task) ? `${id} has no conversation.` : `${id} has not ended. s steers it.`));
}

/**
 * Runs `paneward merge` in a process of its own, which goes on if the person leaves. A landing takes as long as its
 * check.
 */
async function land({ run, env }: Desk, task: Task): Promise<string> {
  const log = attemptFile(run.dir, keyOf(task), "merge.log");
  const words = ["merge", "--json", "--run", run.id, "--state-dir", dirname(dirname(run.dir)), task.plan.id];
  const fd = openSync(log, "a", 0o600);
  const child = spawn(process.execPath, [process.argv[1] ?? "", ...words], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", fd],
  });
  closeSync(fd);
  const stdout = child.on("error", () => {}).stdout as NonNullable<typeof child.stdout> & { unref(): void };
  for (const handle of [child, stdout]) handle.unref();
  const { landed: [merged] = [], error } = (parseObject(await textOf(stdout)) ?? {}) as {
    landed?: MergedTask[];
    error?: Problem;
  };
  if (merged) return describeMerged(merged);
  const isLogged = !error || /^(check|setup)_failed$/.test(error.code);
  throw new Error(
    `${error?.message ?? "The landing was cut short."} ${isLogged ? `See ${log}` : error.remedy}`,
  );
}

/** Runs `act` for an ended task that has a worktree, and otherwise says why not. */
function withWork(desk: Desk, task: Task, act: () => void): void {
  const { id } = task.plan;
  if (!hasEnded(task)) desk.perform(() => `${id} has not ended.`);
  else if (!task.plan.worktree || task.attempts.length === 0) desk.perform(() => `${id} has no worktree.`);
  else act();
}

export function merge(desk: Desk, task: Task): void {
  const { id } = task.plan;
  const start = (): void => {
    desk.perform(() => `Landing ${id}…`);
    desk.perform(() => land(desk, task));
  };
  withWork(desk, task, () => desk.open(confirmation(`Land the work of ${id}?`, start)));
}

export function drop(desk: Desk, task: Task): void {
  const { id } = task.plan;
  const remove = (force: boolean): void =>
    desk.perform(async () => {
      try {
        const discarded = (await desk.run.drop(id, { force }))[0]?.discarded;
        return `Dropped ${id}.${discarded ? ` Its work was commit ${discarded.slice(0, 12)}.` : ""}`;
      } catch (error) {
        if (codeOf(error) !== "unlanded_work") throw error;
        desk.open(confirmation(`${id} has work that has not landed. Discard it?`, () => remove(true)));
        return "";
      }
    });
  withWork(desk, task, () =>
    desk.open(confirmation(`Drop the worktree and branch of ${id}?`, () => remove(false))),
  );
}

import { existsSync } from "node:fs";
import { childOutcomes } from "../../broker/child-report.js";
import { ownChild } from "../../broker/own-child.js";
import type { WorkerClient } from "../../broker/worker-client.js";
import { mayTakeNewWork } from "../../core/child-work.js";
import { usageError } from "../../core/errors.js";
import { harmlessLine } from "../../core/plain-text.js";
import { commandFor } from "../../core/quote.js";
import type { ApprovalMode } from "../../core/team.js";
import { resolvePath } from "../../team/paths.js";
import { readPromptFile } from "../../team/prompt-file.js";
import { awaitChildren, reportEnds } from "../await-children.js";
import { chosenRun } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";
import { addNewTask, untilEnded } from "../operator-add.js";
import { ownWorker } from "../own-worker.js";
import { addressOf } from "../run-address.js";

interface AddOptions {
  wait?: boolean;
  optional?: boolean;
  agent?: string;
  prompt?: string;
  promptFile?: string;
  needs?: string[];
  timeout?: string;
  worktree?: boolean;
  check?: string;
  approvalMode?: ApprovalMode;
}

/** The task, with the keys that it would have in a team file. The keys are checked later, when the task is added. */
async function keysOf(
  invocation: Invocation<AddOptions>,
  worker: WorkerClient | null,
): Promise<Record<string, unknown>> {
  const {
    args: [name = "", ...run],
    options,
    cwd,
    env,
  } = invocation;
  const { agent, prompt, promptFile, needs, timeout, worktree, check, approvalMode, optional } = options;
  if (run.length > 0 && (agent ?? prompt ?? promptFile) !== undefined) {
    throw usageError(
      "bad_usage",
      "A task is a command or an agent's prompt, not both.",
      "paneward add --help",
    );
  }
  if (prompt !== undefined && promptFile !== undefined)
    throw usageError("bad_usage", "The prompt is given twice.", "Give --prompt or --prompt-file, not both.");
  // A parent's later attempt must find its existing child again, even if the prompt file has gone.
  const known = promptFile === undefined || !worker ? null : await ownChild(worker.address, name);
  const readsFile =
    promptFile !== undefined &&
    (!known || (mayTakeNewWork(known) && existsSync(resolvePath(promptFile, cwd, env))));
  const keys = {
    run: run.length > 0 ? run : undefined,
    agent: agent?.split(","),
    // Read here, since a pipe or `/dev/stdin` belongs to this process.
    prompt: readsFile ? readPromptFile(promptFile, cwd, env) : prompt,
    ...{ cwd, needs, timeout, worktree, check, approvalMode, optional },
  };
  return Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined));
}

async function addAsOperator(invocation: Invocation<AddOptions>): Promise<number> {
  const {
    args: [id = "", ...command],
    options,
  } = invocation;
  const run = chosenRun(invocation, "change live");
  const keys = await keysOf(invocation, null);
  const onlyWaits = options.wait && Object.keys(keys).join() === "cwd";
  if (!onlyWaits && command.length === 0 && keys.prompt === undefined) {
    const remedy = "Give a command after the id, or --agent and --prompt.";
    throw usageError("bad_usage", `Task ${id} has nothing to do.`, remedy);
  }
  if (!onlyWaits) await addNewTask(run, id, command.length === 1 ? { ...keys, run: command[0] ?? "" } : keys);
  if (options.wait) {
    const outcomes = await childOutcomes(run.dir, [await untilEnded(run, id)]);
    return reportEnds(invocation, outcomes, outcomes[0], "Task");
  }
  const line = `Added ${id} to run ${run.id}. To follow it: ${commandFor(addressOf(run), "logs", id, "--follow")}`;
  return report(invocation, { id, created: true, runId: run.id }, harmlessLine(line));
}

/** Whether the caller is a worker that adds a child. A worker that names another run acts as that run's operator. */
function isParent({ env, options: { run, stateDir } }: Invocation): boolean {
  return Boolean(env.PANEWARD_TOKEN) && !stateDir && (run === undefined || run === env.PANEWARD_RUN_ID);
}

export default async function add(invocation: Invocation<AddOptions>): Promise<number> {
  if (!isParent(invocation)) return addAsOperator(invocation);
  const worker = ownWorker(invocation);
  const added = await worker.request("add-child", {
    id: invocation.args[0] ?? "",
    task: await keysOf(invocation, worker),
  });
  if (!invocation.options.wait) return report(invocation, added);
  return awaitChildren(invocation, worker, [added.id], ([child]) => child);
}

import { existsSync } from "node:fs";
import { ownChild } from "../../broker/own-child.js";
import type { WorkerClient } from "../../broker/worker-client.js";
import { mayTakeNewWork } from "../../core/child-work.js";
import { usageError } from "../../core/errors.js";
import type { ApprovalMode } from "../../core/team.js";
import { resolvePath } from "../../team/paths.js";
import { readPromptFile } from "../../team/prompt-file.js";
import { awaitChildren } from "../await-children.js";
import { type Invocation, report } from "../invocation.js";
import { ownWorker } from "../own-worker.js";

interface AddOptions {
  wait?: boolean;
  optional?: boolean;
  agent?: string;
  prompt?: string;
  promptFile?: string;
  needs?: string[];
  timeout?: string;
  worktree?: boolean;
  approvalMode?: ApprovalMode;
}

/** The child, with the keys that it would have in a team file. Whoever adds it checks them. */
async function childOf(
  invocation: Invocation<AddOptions>,
  worker: WorkerClient,
): Promise<Record<string, unknown>> {
  const {
    args: [name = "", ...run],
    options,
    cwd,
    env,
  } = invocation;
  const { agent, prompt, promptFile, needs, timeout, worktree, approvalMode, optional } = options;
  if (run.length > 0 && (agent ?? prompt ?? promptFile) !== undefined) {
    throw usageError(
      "bad_usage",
      "A child is a command or an agent's prompt, not both.",
      "paneward add --help",
    );
  }
  if (prompt !== undefined && promptFile !== undefined)
    throw usageError("bad_usage", "The prompt is given twice.", "Give --prompt or --prompt-file, not both.");
  // A parent's later attempt finds its child again, although the file may have gone.
  const known = promptFile === undefined ? null : await ownChild(worker.address, name);
  const readsFile =
    promptFile !== undefined &&
    (!known || (mayTakeNewWork(known) && existsSync(resolvePath(promptFile, cwd, env))));
  const keys = {
    run: run.length > 0 ? run : undefined,
    agent: agent?.split(","),
    // Read here, since a pipe or `/dev/stdin` belongs to this process.
    prompt: readsFile ? readPromptFile(promptFile, cwd, env) : prompt,
    ...{ cwd, needs, timeout, worktree, approvalMode, optional },
  };
  return Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined));
}

export default async function add(invocation: Invocation<AddOptions>): Promise<number> {
  const worker = ownWorker(invocation);
  const added = await worker.request("add-child", {
    id: invocation.args[0] ?? "",
    task: await childOf(invocation, worker),
  });
  if (!invocation.options.wait) return report(invocation, added);
  return awaitChildren(invocation, worker, [added.id], ([child]) => child);
}

import { modeOf } from "../../core/decide/approvals.js";
import { sha256 } from "../../core/digest.js";
import { codeOf, refusal } from "../../core/errors.js";
import type { JobRun } from "../../core/fold/jobs.js";
import { describeEndings, endingsFor, worstOf } from "../../core/outcomes.js";
import type { JobWork } from "../../core/team.js";
import type { JobRequest } from "../../jobs/provider.js";
import type { RunStore } from "../../journal/store.js";
import type { Subject } from "../context.js";
import { readConversation } from "../follow-up.js";
import { resultsFor } from "../handover.js";

export interface JobSubject extends Subject {
  job: JobRun;
  work: JobWork;
}

/**
 * A request's id and prompt digest, which a later runner computes the same. The nonce keeps apart runs that have the
 * same id in two projects.
 */
export function identityOf(
  { setup }: RunStore,
  { attempt, work }: JobSubject,
): Pick<JobRequest, "requestId" | "promptDigest"> {
  return {
    requestId: `pw-${sha256(JSON.stringify([setup.nonce, attempt.taskId, attempt.attempt])).slice(0, 32)}`,
    promptDigest: sha256(work.prompt ?? ""),
  };
}

export function requestOf(store: RunStore, subject: JobSubject): JobRequest {
  const { setup, runId } = store;
  const { task, spec, work } = subject;
  const { state } = store;
  const { recovery, expireAfterMs } = state.policy;
  const { rules, unattended } = state;
  const hasRules = rules.allow.length + rules.deny.length > 0;
  const isChosen =
    task.mode ?? spec.approvalMode ?? state.mode ?? setup.team.approvals.mode ?? setup.userMode;
  const approvalMode = isChosen || task.parent !== null ? modeOf(state, task) : null;
  const { prompt, run, options, agent } = structuredClone(work);
  const { visible, tty, keepChildren, rerun, onSurfaceLoss, retries, shell, graceMs, result } = spec;
  const agents = Object.entries(setup.team.agents).filter(([name]) => agent?.tiers.includes(name));
  const endings = endingsFor(state, task);
  const results = resultsFor(store, spec, prompt === null ? "reported" : "for-a-model");
  if (prompt !== null && endings.length > 0)
    results.unshift(["How the tasks ended", describeEndings(endings)]);
  return {
    ...identityOf(store, subject),
    runId,
    taskId: spec.id,
    prompt,
    run,
    results: Object.fromEntries(results),
    cwd: spec.cwd,
    baseDir: setup.team.baseDir,
    options,
    agent,
    agents: structuredClone(Object.fromEntries(agents)),
    env: { ...spec.env, ...(spec.after && { PANEWARD_OUTCOME: worstOf(endings) }) },
    timeoutMs: spec.timeoutMs,
    worktree: spec.worktree && { ...spec.worktree },
    settings: {
      ...{ visible, tty, keepChildren, rerun, onSurfaceLoss, approvalMode, retries },
      ...(shell && { shell: [...shell] }),
      ...(graceMs === undefined ? {} : { graceMs }),
      ...(result && { result }),
    },
    ownCwd: spec.followUp?.ownCwd ?? false,
    policy: structuredClone({
      recovery,
      expireAfterMs,
      ...(hasRules && { rules }),
      ...(unattended && { unattended }),
    }),
  };
}

/** The job that a follow-up continues, or null for any other task. It throws if that job is gone. */
export function parentJobOf(store: RunStore, { spec, work }: JobSubject): string | null {
  if (!spec.followUp) return null;
  let job: JobRun | null | undefined;
  try {
    job = readConversation(store, spec).last?.job;
  } catch (error) {
    if (codeOf(error) !== "damaged_run") throw error;
  }
  if (job?.jobId && job.request?.provider === work.provider) return job.jobId;
  const parent = [spec.followUp.runId, spec.followUp.taskId].filter(Boolean).join("/");
  throw refusal(
    "parent_gone",
    `There is no record of a job of ${parent} at ${work.provider} to follow up.`,
    "To start a new job, remove followUp from the task.",
  );
}

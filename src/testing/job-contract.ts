import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { sha256 } from "../core/digest.js";
import { isOver } from "../core/steps/job.js";
import { checkProvider } from "../effects/jobs/providers.js";
import type { JobHandle, JobProvider, JobRequest } from "../jobs/provider.js";
import { checkHandle, checkResult, refusalOf } from "../jobs/replies.js";
import type { ContractCase } from "./surface-contract.js";

const POLL_MS = 100;

type Work = Partial<Pick<JobRequest, "prompt" | "run" | "options" | "agent" | "agents" | "cwd">>;

/** How the contract suite uses a job provider. Every case starts real jobs. */
export interface JobHarness {
  /** A provider that shares no memory with earlier ones, as after a restart. */
  create(): JobProvider | Promise<JobProvider>;
  /** Work that completes, and a text that its output holds. */
  completes: Work & { output: string };
  /** Work that ends as `failed`. */
  fails?: Work;
  /** Work that goes on until it is cancelled. */
  endless?: Work;
  /** Work that the provider refuses to start. */
  refused?: Work;
  /** Work that completes as a follow-up of `completes`. The default is the same work. */
  followUp?: Work & { output: string };
  /** How long a job may take to reach a state. The default is a minute. */
  patienceMs?: number;
}

function requestFor(work: Work): JobRequest {
  const { prompt = null, run = null, options = {}, agent = null, agents = {}, cwd = process.cwd() } = work;
  return {
    requestId: `pw-${randomUUID().replaceAll("-", "")}`,
    runId: "contract",
    taskId: "contract",
    promptDigest: sha256(prompt ?? ""),
    ...{
      prompt,
      run,
      options,
      agent,
      agents,
      cwd,
      baseDir: cwd,
      env: {},
      results: {},
      ownCwd: false,
      timeoutMs: null,
      worktree: null,
    },
    settings: {
      ...{ visible: false, tty: false, keepChildren: false, rerun: true },
      ...{ onSurfaceLoss: "requeue", approvalMode: null, retries: 0 },
    },
  };
}

class Trial {
  readonly #harness: JobHarness;
  readonly provider: JobProvider;

  constructor(harness: JobHarness, provider: JobProvider) {
    this.#harness = harness;
    this.provider = provider;
  }

  static async of(harness: JobHarness): Promise<Trial> {
    return new Trial(harness, checkProvider("under test", await harness.create()));
  }

  restarted(): Promise<Trial> {
    return Trial.of(this.#harness);
  }

  async start(work: Work): Promise<{ requestId: string; jobId: string }> {
    const request = requestFor(work);
    return { ...request, jobId: checkHandle("start", await this.provider.start(request)).jobId };
  }

  async until(jobId: string, reached: (state: JobHandle["state"]) => boolean): Promise<JobHandle> {
    const giveUpAtMs = Date.now() + (this.#harness.patienceMs ?? 60_000);
    for (;;) {
      const handle = checkHandle("status", await this.provider.status(jobId), jobId);
      if (reached(handle.state)) return handle;
      assert.ok(Date.now() < giveUpAtMs, `Job ${jobId} stays ${handle.state}.`);
      await pause(POLL_MS);
    }
  }

  async assertCompletes(jobId: string, output: string): Promise<void> {
    assert.equal((await this.until(jobId, isOver)).state, "completed");
    const result = checkResult(await this.provider.result(jobId), jobId);
    assert.equal(result.state, "completed");
    assert.ok(result.output?.includes(output), `The output lacks "${output}": ${result.output}`);
  }
}

type Check = (trial: Trial) => Promise<void>;

function requiredChecks({ completes, fails, refused }: JobHarness): Record<string, Check | undefined> {
  return {
    async "completes a job, and gives its result as often as it is asked"(trial) {
      const { jobId } = await trial.start(completes);
      await trial.assertCompletes(jobId, completes.output);
      await trial.assertCompletes(jobId, completes.output);
    },
    async "gives overlapping requests a job each"(trial) {
      const started = await Promise.all([1, 2, 3].map(() => trial.start(completes)));
      assert.equal(new Set(started.map(({ jobId }) => jobId)).size, 3, "Two requests share a job.");
      for (const { jobId } of started) await trial.assertCompletes(jobId, completes.output);
    },
    async "reattaches after a restart, and leaves a finished job finished"(trial) {
      const { jobId } = await trial.start(completes);
      const second = await trial.restarted();
      checkHandle("reattach", await second.provider.reattach(jobId), jobId);
      await second.assertCompletes(jobId, completes.output);
      const { provider } = await trial.restarted();
      assert.equal(checkHandle("reattach", await provider.reattach(jobId), jobId).state, "completed");
    },
    async "throws when it is to reattach to a job that never was"({ provider }) {
      await assert.rejects(async () => provider.reattach(`no-such-job-${randomUUID()}`));
    },
    "reports a failed job as failed":
      fails &&
      (async (trial) => {
        const { jobId } = await trial.start(fails);
        assert.equal((await trial.until(jobId, isOver)).state, "failed");
      }),
    "refuses with a code of its own, and starts nothing":
      refused &&
      (async ({ provider }) => {
        const request = requestFor(refused);
        await assert.rejects(
          async () => provider.start(request),
          (error) => refusalOf("", error) !== null,
        );
        assert.ok(!(await provider.find?.(request.requestId, { sentAtMs: Date.now() })));
      }),
  };
}

/** The checks of optional methods. Each check passes at once for a provider that lacks the method. */
function optionalChecks({
  completes,
  endless,
  followUp = completes,
}: JobHarness): Record<string, Check | undefined> {
  return {
    async "find, if any, knows a request after a restart, and no other"(trial) {
      if (!trial.provider.find) return;
      const sent = { sentAtMs: Date.now() };
      const { requestId, jobId } = await trial.start(completes);
      const { provider } = await trial.restarted();
      checkHandle("find", await provider.find?.(requestId, sent), jobId);
      await trial.assertCompletes(jobId, completes.output);
      checkHandle("find", await provider.find?.(requestId, sent), jobId);
      assert.ok(
        !(await provider.find?.(requestFor(completes).requestId, sent)),
        "It found an unsent request.",
      );
    },
    async "followUp, if any, continues a job, and refuses one that never was"(trial) {
      if (!trial.provider.followUp) return;
      const { jobId: parentJobId } = await trial.start(completes);
      await trial.assertCompletes(parentJobId, completes.output);
      const later = await trial.restarted();
      const reply = await later.provider.followUp?.({ ...requestFor(followUp), parentJobId });
      await later.assertCompletes(checkHandle("followUp", reply).jobId, followUp.output);
      await assert.rejects(
        async () => later.provider.followUp?.({ ...requestFor(followUp), parentJobId: randomUUID() }),
        (error) => refusalOf("", error) !== null,
      );
    },
    "cancel, if any, stops a job after a restart, and may be repeated":
      endless &&
      (async (trial) => {
        if (!trial.provider.cancel) return;
        const { jobId } = await trial.start(endless);
        await trial.until(jobId, (state) => state !== "queued");
        const later = await trial.restarted();
        await later.provider.cancel?.(jobId);
        assert.equal((await later.until(jobId, isOver)).state, "stopped");
        await later.provider.cancel?.(jobId);
      }),
  };
}

/** The cases that every job provider must pass. */
export function jobContract(harness: JobHarness): ContractCase[] {
  return Object.entries({ ...requiredChecks(harness), ...optionalChecks(harness) }).flatMap(
    ([name, check]) => (check ? [{ name, run: async () => check(await Trial.of(harness)) }] : []),
  );
}

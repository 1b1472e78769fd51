import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { CallEffect } from "../../broker/worker-api.js";
import { describeDecision, type WorkerClient } from "../../broker/worker-client.js";
import { sha256 } from "../../core/digest.js";
import { usageError } from "../../core/errors.js";
import { quoteCommand } from "../../core/quote.js";
import type { HeldCall, Reply } from "../../core/requests/schema.js";
import { actsOfHeld } from "../../effects/held-acts.js";
import { taskFolder } from "../../journal/layout.js";
import { identify, isAlive } from "../../os/identity.js";
import { markerIn, partOf } from "../../os/marks.js";
import { endAbandoned, type HeldCommand, replayOutput, runKeepingOutput } from "../held-command.js";
import { EXIT, type Invocation, report } from "../invocation.js";
import { operatorCommand, ownWorker, tell } from "../own-worker.js";

const CLAIMER_POLL_MS = 100;

type Hold = Invocation<{ key?: string; effect?: CallEffect; summary?: string }>;

/**
 * Claims an approved call, and waits while another live process has claimed it. A reply that is still "taken" means
 * that the other process died without recording an outcome.
 */
async function claim(worker: WorkerClient, id: string): Promise<Reply<"claim">> {
  const request = () => worker.request("claim", { id, claimer: identify(process.pid) });
  let reply = await request();
  if (reply.state === "taken" && isAlive(reply.claimer))
    tell(`Process ${reply.claimer.pid} is running call ${id}. Waiting for its outcome.`);
  while (reply.state === "taken") {
    // The claimer is checked before the request, so that an outcome that it recorded just before its exit is seen.
    const alive = isAlive(reply.claimer);
    if (alive) await pause(CLAIMER_POLL_MS);
    reply = await request();
    if (!alive) break;
  }
  return reply;
}

/**
 * Runs an approved command, or replays its recorded outcome. Null means that an earlier start has an unknown outcome.
 * Any processes left from that start have then been ended.
 */
async function runOnce(
  { args, env, options }: Hold,
  worker: WorkerClient,
  id: string,
): Promise<{ exitCode: number; replayed: boolean } | null> {
  const claimed = await claim(worker, id);
  const stem = join(taskFolder(worker.address.runDir, env.PANEWARD_TASK_ID ?? ""), id);
  const held: HeldCommand = {
    stem,
    marker: partOf(markerIn(env) ?? `pw${sha256(stem).slice(0, 24)}`, Number(id.slice(1))),
  };
  if (claimed.state === "taken") return endAbandoned(held, worker.address).then(() => null);
  const sinks = { stdout: options.json ? process.stderr : process.stdout, stderr: process.stderr };
  if (claimed.state === "executed") {
    tell(`Call ${id} has already run, and exited with code ${claimed.exitCode}. Its output is replayed.`);
    await replayOutput(stem, sinks);
    return { exitCode: claimed.exitCode, replayed: true };
  }
  const exitCode = await runKeepingOutput(args, held, sinks);
  await worker.request("executed", { id, exitCode });
  return { exitCode, replayed: false };
}

export default async function hold(invocation: Hold): Promise<number> {
  const { args, options } = invocation;
  const { key, effect = "external" } = options;
  if (!key) throw usageError("bad_usage", "A held call needs a --key.", "paneward hold --help");
  const worker = ownWorker(invocation);
  const input = args.length > 0 ? quoteCommand(args) : (options.summary ?? key);
  const call = { key, effect, input, summary: options.summary ?? (input.length > 200 ? key : input) };
  const readActs = () => actsOfHeld(worker.address, args.length > 0 ? [args] : [], invocation.cwd);
  const onPending = ({ id, repeats }: HeldCall): void => {
    if (repeats)
      tell(`The command was started under ${repeats}, and its outcome is unknown. It is held again.`);
    tell(`Waiting for approval: ${operatorCommand(invocation, "approve", id)}`);
  };

  for (let abandoned: string | null = null; ; ) {
    const decision = await worker.hold({ ...call, abandoned, readActs }, onPending);
    if (decision.status !== "approved") {
      tell(describeDecision(decision));
      report(invocation, decision);
      return decision.status === "denied" ? EXIT.failed : EXIT.needsPerson;
    }
    if (args.length === 0) return report(invocation, decision);
    const outcome = await runOnce(invocation, worker, decision.id);
    if (outcome) {
      report(invocation, { ...decision, ...outcome });
      return outcome.exitCode;
    }
    abandoned = decision.id;
  }
}

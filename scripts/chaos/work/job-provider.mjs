import { unlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { note, only, readLedger } from "../ledger.mjs";

// A service whose jobs are lines of the round's ledger. Like a careless real one, it starts a job for every request,
// even one that it has seen before. A job takes one step each time that it is asked about.

const folder = join(process.env.TMPDIR, "..");
const ledger = join(folder, "ledger");
const jobs = () => only(readLedger(ledger), "job-began");

/** Takes a moment, as a network does, and fails if the round has asked for an error. */
async function travel(ms = 60) {
  await pause(ms);
  try {
    unlinkSync(join(folder, "job-error"));
  } catch {
    return;
  }
  throw Object.assign(new Error("The service is unavailable."), { code: "503" });
}

async function look(jobId) {
  await travel();
  const { taskId } = jobs().find(({ detail }) => detail === jobId);
  const taken = only(readLedger(ledger), "job-step").filter(({ detail }) => detail === jobId).length;
  const isDone = taken >= 3;
  note(ledger, isDone ? "job-completed" : "job-step", taskId, jobId);
  return isDone ? { jobId, state: "completed", output: "Done." } : { jobId, state: "running" };
}

export default {
  async start({ requestId, taskId }) {
    await travel();
    note(ledger, "job-began", taskId, requestId);
    // Slow, so that many a fault falls while the job exists and the runner does not know it.
    await travel(1000);
    return { jobId: requestId, state: "running" };
  },
  status: look,
  reattach: look,
  result: look,
  find(requestId) {
    note(ledger, "job-sought", "-", requestId);
    return jobs().some(({ detail }) => detail === requestId)
      ? { jobId: requestId, state: "running" }
      : undefined;
  },
};

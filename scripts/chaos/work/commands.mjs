import { fileURLToPath } from "node:url";
import { CLOCK_FAULTS, cancelRaced, FAULTS, retryRaced } from "../faults.mjs";

export const WORKER = fileURLToPath(new URL("worker.sh", import.meta.url));
export const MANNERS = ["plain", "exits-0", "stubborn", "daemon", "hides", "forks", "reports"];

/** The timeout is never reached, unless a jump of the clock is taken for time that has passed. */
export const workerTask = (stage, pick, { steps, manner, needs = [] }) => ({
  run: ["sh", WORKER, stage.folder, String(steps), manner, ...needs],
  needs,
  timeout: "50m",
  grace: "1s",
  onSurfaceLoss: pick(["requeue", "requeue", "continue"]),
});

/** Commands that need each other, and that resist being ended in many ways. */
export const COMMANDS = {
  faults: { ...FAULTS, ...CLOCK_FAULTS, "cancel raced": cancelRaced(), "retry raced": retryRaced },
  mostFaults: 60,
  pace: { mostEntries: 2, longestMs: 300 },
  makeTeam(stage, { random, pick, most }) {
    const [tasks, work] = [{}, {}];
    for (let number = 1; number <= Math.max(6, most / 3); number++) {
      const needs = Object.keys(tasks).filter(() => random() < 0.08);
      const steps = 4 + Math.floor(random() * 16);
      tasks[`t${number}`] = workerTask(stage, pick, { steps, manner: pick(MANNERS), needs });
      work[`t${number}`] = { is: "command", steps };
    }
    return { team: { concurrency: 4, lockoutAfter: pick([1, 3, 100]), tasks }, work };
  },
};

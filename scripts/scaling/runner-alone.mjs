import { times, until } from "../bench/lab.mjs";
import { anonymousMiB } from "../bench/usage.mjs";

const CHAINED_JOBS = 50;

/** The runner's own cost of a job, in a run with `count` others in `state`. The provider costs nothing. */
export async function runnerAlone(lab, count, state) {
  const { startRun } = await import("../../dist/index.js");
  const states = { other: state, gate: "running", chained: "completed" };
  let started = 0;
  let cpuAtLastStart = null;
  const handle = (jobId) => ({ jobId, state: states[jobId.split("-")[0]] });
  const start = ({ taskId }) => {
    if (++started === 1 + count + CHAINED_JOBS) cpuAtLastStart = process.cpuUsage();
    return handle(taskId);
  };
  const tasks = Object.fromEntries([
    ...times(count, (index) => [`other-${index}`, { prompt: "x" }]),
    ["gate", { prompt: "x" }],
    ...times(CHAINED_JOBS, (index) => [
      `chained-${index}`,
      { prompt: "x", needs: [index ? `chained-${index - 1}` : "gate"] },
    ]),
  ]);
  const concurrency = state === "running" ? count + 1 : 100;
  const run = await startRun({
    ...{ cwd: lab.dir, env: lab.env, surface: "headless" },
    team: { concurrency, defaults: { job: "free" }, tasks },
    jobProviders: { free: { start, status: handle, reattach: handle, result: handle, cancel() {} } },
  });
  lab.afterwards(() =>
    run.cancel().then(
      () => run.wait(),
      () => {},
    ),
  );
  await until("the others have started", () => started === count + 1, 200);
  states.gate = "completed";
  await until("the chain has started", () => started > count + 1, 5);
  const [before, first] = [process.cpuUsage(), started];
  const { user, system } = await until("the chain has ended", () => cpuAtLastStart, 200);
  const runnerCpuMs = (user + system - before.user - before.system) / 1000 / (started - first);
  return { [`a job beside ${count} ${state}`]: { runnerCpuMs, runnerMiB: anonymousMiB(process.pid) } };
}

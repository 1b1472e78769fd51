// Measures what a task on Temporal costs, for docs/scaling.md: npm run scaling [-- CASE...]
// It needs Linux, and Temporal's CLI on PATH.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Lab, nowMs, times, until } from "../bench/lab.mjs";
import { anonymousMiB, sum } from "../bench/usage.mjs";
import { cacheFolder, importSource } from "../import-source.mjs";
import { bytesUnder, countingRelay, familyCpuMs, serverCounts } from "./meters.mjs";
import { runnerAlone } from "./runner-alone.mjs";
import { startTemporal } from "./server.mjs";

const { reservePort } = await importSource(["src/os/port.ts"], cacheFolder("scaling"));

const PANEWARD = [process.execPath, fileURLToPath(new URL("../../dist/paneward.cjs", import.meta.url))];
const QUICK_TASKS = 40;
const LONG_TASKS = 20;

/** By this age a task is asked about, and sends heartbeats, as seldom as it ever will. */
const SETTLED_MS = 55_000;
const WINDOW_MS = 30_000;

const named = (prefix, count, task) => Object.fromEntries(times(count, (index) => [prefix + index, task]));

/** A server, one `serve` and one run, each with its meters. */
class Cluster {
  static async start(lab, program, slots) {
    const server = await startTemporal(program, await reservePort("127.0.0.1"));
    lab.afterwards(server.stop);
    const [toRunner, toMachine] = [await countingRelay(server), await countingRelay(server)];
    mkdirSync(lab.path("machine"));
    const flags = ["--address", toMachine.address, "--state-dir", lab.path("machine")];
    const serve = lab.start([...PANEWARD, "serve", ...flags, "--concurrency", slots], { mayFail: true });
    lab.afterwards(() => serve.child.kill("SIGKILL") && serve.done);
    await until("serve is ready", () => readFileSync(lab.path("output"), "utf8").includes("Serving"), 200);
    return Object.assign(new Cluster(), { lab, server, toRunner, toMachine, servePid: serve.child.pid });
  }

  job(taskQueue = "paneward") {
    return { provider: "temporal", options: { address: this.toRunner.address, taskQueue } };
  }

  run(tasks) {
    const { lab } = this;
    lab.team({ surface: "headless", concurrency: 10_000, defaults: { job: this.job() }, tasks });
    const { child, done } = lab.start([...PANEWARD, "run", "--run-id", "r"], { mayFail: true });
    lab.afterwards(() => child.kill("SIGTERM") && done);
  }

  events(type) {
    const journal = this.lab.path(".paneward/runs/r/events.jsonl");
    const lines = existsSync(journal) ? readFileSync(journal, "utf8").split("\n").slice(0, -1) : [];
    return lines.filter((line) => line.includes(`"type":"${type}"`)).map((line) => JSON.parse(line));
  }

  async reaches(type, count) {
    // The limit of a wait starts anew with each sign of progress.
    for (let seen = 0; seen < count; seen = this.events(type).length) {
      const [failed] = this.events("task.failed");
      if (failed) throw new Error(JSON.stringify(failed));
      await until(`${type} has come ${count} times`, () => this.events(type).length > seen, 1000);
    }
  }

  machineProcesses() {
    const lists = readdirSync(`/proc/${this.servePid}/task`).map((id) =>
      readFileSync(`/proc/${this.servePid}/task/${id}/children`, "utf8"),
    );
    return [this.servePid, ...lists.join(" ").split(" ").filter(Boolean)];
  }

  async read() {
    const runnerPid = this.events("runner.started")[0]?.data.pid;
    const machine = this.machineProcesses();
    return {
      costs: {
        runnerCpuMs: runnerPid ? familyCpuMs(runnerPid) : 0,
        machineCpuMs: sum(machine.map(familyCpuMs)),
        serverCpuMs: familyCpuMs(this.server.pid),
        ...(await serverCounts(this.server)),
        runnerWireBytes: this.toRunner.bytes,
        machineWireBytes: this.toMachine.bytes,
        runnerDiskBytes: runnerPid ? bytesUnder(this.lab.path(".paneward")) : 0,
        machineDiskBytes: bytesUnder(this.lab.path("machine")),
      },
      memory: {
        runnerMiB: runnerPid ? anonymousMiB(runnerPid) : 0,
        machineMiB: sum(machine.map(anonymousMiB)),
      },
      atMs: nowMs(),
    };
  }

  /** What `during` costs, divided by what it gives: by default, the seconds that it took. */
  async costOf(during) {
    const before = await this.read();
    const given = await during();
    const after = await this.read();
    const units = given ?? (after.atMs - before.atMs) / 1000;
    const costs = Object.entries(after.costs).map(([name, cost]) => [
      name,
      (cost - before.costs[name]) / units,
    ]);
    return { ...Object.fromEntries(costs), ...after.memory };
  }
}

/** Quick tasks in four chains, so that none waits in the queue, beside `others` that nobody serves. */
async function quickTasks(cluster, others) {
  const local = (run, needs) => ({ run, needs, job: false });
  const warm = named("warm", 4, "true");
  const chains = times(QUICK_TASKS, (index) => [
    `t${index}`,
    { run: "true", needs: [index < 4 ? "gate" : `t${index - 4}`] },
  ]);
  cluster.run({
    ...warm,
    gate: local("until [ -e go ]; do sleep 0.2; done", []),
    hold: local("sleep 86400", []),
    ...Object.fromEntries(chains),
    ...named("other", others, { run: "true", job: cluster.job("unserved") }),
  });
  await cluster.reaches("job.started", 4 + others);
  await cluster.reaches("task.succeeded", 4);
  if (others > 0) await pause(SETTLED_MS);
  const rows = {};
  if (others > 0) rows[`a second with ${others} tasks queued`] = await cluster.costOf(() => pause(WINDOW_MS));
  rows[`a quick task${others > 0 ? ` beside ${others}, their costs included` : ""}`] = await cluster.costOf(
    async () => {
      writeFileSync(cluster.lab.path("go"), "");
      await cluster.reaches("task.succeeded", 5 + QUICK_TASKS);
      await until("the keepers have left", () => cluster.machineProcesses().length === 1, 200);
      return QUICK_TASKS;
    },
  );
  return rows;
}

async function longTasks(cluster, what, run) {
  cluster.run(named("t", LONG_TASKS, run));
  const running = () => cluster.events("job.updated").filter(({ data }) => data.state === "running");
  await until("all are running", () => running().length >= LONG_TASKS, 1000);
  await pause(SETTLED_MS);
  return { [`a second with ${LONG_TASKS} ${what} tasks`]: await cluster.costOf(() => pause(WINDOW_MS)) };
}

const onCluster = (measure) => async (lab, program) =>
  measure(await Cluster.start(lab, program, String(LONG_TASKS)));

const CASES = {
  idle: onCluster(async (cluster) => ({
    "a second with no task": await cluster.costOf(() => pause(4 * WINDOW_MS)),
  })),
  quick: onCluster((cluster) => quickTasks(cluster, 0)),
  silent: onCluster((cluster) => longTasks(cluster, "silent", "sleep 86400")),
  printing: onCluster((cluster) =>
    longTasks(cluster, "printing", "seq 5000; while sleep 2; do seq 100; done"),
  ),
  queued: onCluster((cluster) => quickTasks(cluster, 400)),
  "beside-40": (lab) => runnerAlone(lab, 40, "running"),
  "beside-400": (lab) => runnerAlone(lab, 400, "running"),
  "beside-4000": (lab) => runnerAlone(lab, 4000, "running"),
  "after-4000": (lab) => runnerAlone(lab, 4000, "completed"),
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES);
const program = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "temporal"))
  .find(existsSync);
if (!program || chosen.some((name) => !Object.hasOwn(CASES, name))) {
  console.error(`Put Temporal's CLI on PATH, and choose cases from: ${Object.keys(CASES).join(", ")}`);
  process.exit(3);
}

console.log(JSON.stringify({ cpu: cpus()[0]?.model, cores: availableParallelism(), node: process.version }));
const root = mkdtempSync("/tmp/pw-scaling-");
try {
  for (const name of chosen) {
    const lab = new Lab(root, { PATH: process.env.PATH, HOME: root });
    try {
      const rows = await CASES[name](lab, program);
      const rounded = (_, value) => (typeof value === "number" ? Number(value.toPrecision(3)) : value);
      console.log(JSON.stringify({ ...rows, load: loadavg()[0] }, rounded));
    } finally {
      await lab.close();
    }
  }
} finally {
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}

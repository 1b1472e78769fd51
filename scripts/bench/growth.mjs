import { spawn } from "node:child_process";
import { appendFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { median, nowMs, times, until } from "./lab.mjs";
import { runTeam } from "./speed.mjs";
import { chain, flat } from "./teams.mjs";
import { anonymousMiB, sum } from "./usage.mjs";

// Here paneward is its own peer: "usual" is the same work at the usual size.

const GB = 1_000_000_000;

const event = (type, data) =>
  `${JSON.stringify({ v: 1, ts: new Date().toISOString(), type, runId: "r1", taskId: "t0", attempt: 1, data })}\n`;

const perTask = (shape, count) => async (lab) => (await runTeam(lab, { tasks: shape(count) })) / count;

/** Two groups, of which the second needs the first. One glob is read at the start, and one during the run. */
const perItem = (count) => async (lab) => {
  mkdirSync(lab.path("items"));
  for (let index = 0; index < count; index++) writeFileSync(lab.path(`items/${index}`), "");
  const each = { glob: "items/*" };
  const tasks = { first: { each, run: "true" }, second: { each, needs: "first", run: "true" } };
  return (await runTeam(lab, { tasks })) / (2 * count);
};

const probe = (bytes) => async (lab) => {
  const { probeCompletion } = await import(join(lab.root, "install/lib/node_modules/paneward/dist/index.js"));
  const journal = lab.path("events.jsonl");
  const block = event("worker.noted", { text: "x" }).repeat(100_000);
  writeFileSync(journal, "");
  while (statSync(journal).size < bytes) appendFileSync(journal, block);
  const samples = [];
  for (let count = 0; count < 300; count++) {
    const fromOffset = statSync(journal).size;
    appendFileSync(journal, event("worker.completed", { exitCode: 0 }));
    const startMs = nowMs();
    const { completed } = await probeCompletion({
      journal,
      fromOffset,
      runId: "r1",
      taskId: "t0",
      attempt: 1,
    });
    samples.push(nowMs() - startMs);
    if (!completed) throw new Error("The probe missed a completion.");
  }
  return median(samples);
};

const statusOver = (events) => async (lab) => {
  writeFileSync(lab.path("notes"), event("worker.noted", { text: "step" }).repeat(events));
  lab.team({ tasks: { ...flat(10), t0: 'cat notes >> "$PANEWARD_RUN_DIR/events.jsonl"' } });
  await lab.time(["paneward", "run", "--run-id", "r1"]);
  const samples = [];
  for (let count = 0; count < 5; count++) samples.push(await lab.time(["paneward", "status", "--json"]));
  return median(samples);
};

/** The most memory that paneward's processes hold together while a worker prints, watched by a stalled reader. */
const peakWhile = (command, bytes) => async (lab) => {
  const script = `echo > up; until [ -e go ]; do sleep 0.05; done; ${command} | head -c ${bytes}; echo > printed; exec sleep 1000`;
  const run = lab.liveRun({ tasks: { t: script } });
  await lab.written("up");
  const reader = spawn("paneward", ["logs", "t", "--follow"], {
    cwd: lab.dir,
    env: lab.env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  lab.afterwards(() => reader.kill("SIGKILL"));
  const { runnerPid, keeperPid } = lab.status();
  await pause(500);
  writeFileSync(lab.path("go"), "");
  let [peak, printed] = [0, false];
  void lab.written("printed").then(() => {
    printed = true;
  });
  await until(
    "all is printed",
    () => {
      peak = Math.max(peak, sum([run.child.pid, runnerPid, keeperPid, reader.pid].map(anonymousMiB)));
      return printed;
    },
    20,
  );
  return peak;
};

/** The time from a key to its echo, through `attach`, beside another worker that runs `neighbour`. */
const echoBeside = (neighbour) => async (lab) => {
  lab.liveRun({
    defaults: { tty: true },
    tasks: { typist: "stty raw -echo; echo > up; exec cat", neighbour },
  });
  await lab.written("up");
  const attached = spawn("paneward", ["attach", "typist"], {
    cwd: lab.dir,
    env: lab.env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  lab.afterwards(() => attached.kill("SIGKILL"));
  const samples = [];
  for (let count = 0; count < 60; count++) {
    const startMs = nowMs();
    await new Promise((resolve) => attached.stdout.once("data", resolve) && attached.stdin.write("k"));
    samples.push(nowMs() - startMs);
    await pause(10);
  }
  return median(samples);
};

const grown = (id, work, unit, target, paneward, usual, rounds) => ({
  id,
  work,
  unit,
  against: ["usual"],
  target,
  tools: { paneward, usual },
  rounds: { paneward: rounds, usual: rounds },
});

const chainOf = (count) => chain(times(count, () => "true"));

export const GROWTH = [
  grown(
    "flat-10k",
    "A task's cost among 10,000, and among 1,000",
    "ms",
    1.5,
    perTask(flat, 10_000),
    perTask(flat, 1000),
    1,
  ),
  grown("chain-10k", "The same as one chain", "ms", 1.5, perTask(chainOf, 10_000), perTask(chainOf, 1000), 1),
  grown(
    "each-5k",
    "A task's cost in a glob of 5,000 items, and of 500",
    "ms",
    1,
    perItem(5000),
    perItem(500),
    1,
  ),
  {
    id: "at-once",
    work: "Until 200 tasks are all running at once",
    unit: "ms",
    rounds: { paneward: 1 },
    tools: {
      async paneward(lab) {
        const { startMs } = lab.liveRun({
          concurrency: 200,
          tasks: flat(200, "echo > $PANEWARD_TASK_ID; exec sleep 1000"),
        });
        for (const id of Object.keys(flat(200))) await lab.written(id);
        return nowMs() - startMs;
      },
    },
  },
  grown(
    "probe",
    "The completion probe on a 1 GB journal, and on an empty one",
    "ms",
    1.5,
    probe(GB),
    probe(0),
    3,
  ),
  grown(
    "status",
    "`status` on a million events, and on a hundred",
    "ms",
    2,
    statusOver(1_000_000),
    statusOver(40),
    1,
  ),
  grown(
    "flood-lines",
    "Peak memory with a stalled `--follow`: 2 GB printed, and 20 MB",
    "MiB",
    1.25,
    peakWhile("yes", 2 * GB),
    peakWhile("yes", GB / 50),
    1,
  ),
  grown(
    "flood-line",
    "The same as one endless line",
    "MiB",
    1.25,
    peakWhile("cat /dev/zero", 2 * GB),
    peakWhile("cat /dev/zero", GB / 50),
    1,
  ),
  {
    id: "keystroke",
    work: "A key's echo beside a flooding worker, and beside a quiet one",
    unit: "ms",
    // A frame of a 60 Hz screen: a shorter delay cannot be seen.
    against: 16,
    target: 1,
    tools: { paneward: echoBeside("exec yes"), usual: echoBeside("exec sleep 1000") },
  },
];

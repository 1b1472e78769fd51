import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";

// A provider whose jobs are lines of a file. It kills its runner once, at step number DIE_AT: a step is
// either side of one of its own calls, or the end of one of the runner's writes. The file `trace` lists the
// steps, and when the journal was flushed.

const { SERVICE_DIR, DIE_AT, HAS_FIND } = process.env;
const real = { ...fs };
const [startsFile, deathFile, traceFile] = ["starts", "died", "trace"].map((name) => join(SERVICE_DIR, name));
const journal = fs.statSync(join(SERVICE_DIR, ".paneward/runs/r1/events.jsonl"));
const isArmed = !fs.existsSync(deathFile);
let steps = 0;
let isOwnWrite = false;

function append(file, line) {
  isOwnWrite = true;
  real.appendFileSync(file, `${line}\n`);
  isOwnWrite = false;
}

function step(name) {
  if (!isArmed || isOwnWrite) return;
  append(traceFile, name);
  if (++steps !== Number(DIE_AT)) return;
  append(deathFile, name);
  process.kill(process.pid, "SIGKILL");
}

for (const name of ["writeSync", "writeFileSync", "renameSync"]) {
  fs[name] = (...args) => {
    const result = real[name](...args);
    step(/"type":"([\w.]+)"/.exec(args[1])?.[1] ?? name);
    return result;
  };
}
for (const name of ["fsyncSync", "fdatasyncSync"]) {
  fs[name] = (fd) => {
    real[name](fd);
    if (fs.fstatSync(fd).ino === journal.ino) append(traceFile, "flushed");
  };
}
syncBuiltinESMExports();
step("loaded");

const isStarted = (id) => fs.existsSync(startsFile) && fs.readFileSync(startsFile, "utf8").includes(id);

function handle(method, jobId) {
  step(method);
  if (!isStarted(jobId)) throw new Error(`There is no job ${jobId}`);
  return { jobId, state: "completed", output: "the answer" };
}

export default {
  start({ requestId }) {
    step("start, before the job");
    append(startsFile, requestId);
    step("start, after the job");
    return { jobId: requestId, state: "running" };
  },
  status: (jobId) => handle("status", jobId),
  reattach: (jobId) => handle("reattach", jobId),
  result: (jobId) => handle("result", jobId),
  find: HAS_FIND ? (requestId) => (isStarted(requestId) ? handle("find", requestId) : undefined) : undefined,
};

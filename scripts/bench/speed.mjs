import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { median, nowMs, stamp, times, until } from "./lab.mjs";
import { parallelTmux, pueue } from "./peers.mjs";
import { chain, flat } from "./teams.mjs";
import { anonymousMiB, cpuMs, sum } from "./usage.mjs";

// A case has a function for each tool, which gives one figure. `against` names the tools whose lowest median
// the ratio is taken to, or is a fixed figure; the target is the highest ratio allowed.

const TASKS = 200;
const LINES = `${times(TASKS, String).join("\n")}\n`;
const WINDOW_MS = 2000;
const OUTPUT_BYTES = 100_000_000;

export function runTeam(lab, team, env) {
  lab.team(team);
  return lab.time(["paneward", "run"], { env });
}

function bigFile(lab) {
  const path = join(lab.root, "100MB");
  if (!existsSync(path)) writeFileSync(path, Buffer.alloc(OUTPUT_BYTES, `${"0123456789 ".repeat(9)}\n`));
  return path;
}

function expectLogged(file) {
  const { size } = statSync(file);
  if (size < OUTPUT_BYTES) throw new Error(`Only ${size} bytes were logged.`);
}

async function logBigFile(lab, env) {
  const ms = await runTeam(lab, { tasks: { t: `cat ${bigFile(lab)}` } }, env);
  expectLogged(join(lab.status().runDir, "tasks/t/1.log"));
  return ms;
}

async function inPanes(lab, team) {
  const ms = await runTeam(lab, team, lab.tmux().env);
  if (lab.status().tasks.some(({ attempts }) => attempts[0].surface !== "tmux"))
    throw new Error("A task had no pane.");
  return ms;
}

const hops = (count) => [stamp("first"), ...times(count - 1, () => "true"), stamp("last")];
const perHop = async (lab, count) => ((await lab.stamped("last")) - (await lab.stamped("first"))) / count;

async function afterLoss(lab, lose) {
  const tmux = lab.tmux();
  const script = `if [ "$PANEWARD_ATTEMPT" = 1 ]; then echo > up; exec sleep 1000; fi; ${stamp("again")}`;
  const run = lab.liveRun({ tasks: { t: script } }, tmux.env);
  await lab.written("up");
  await pause(600);
  const lostMs = nowMs();
  lose(tmux);
  await run.done;
  return (await lab.stamped("again")) - lostMs;
}

/** Eight sleeping tasks, each in a pane. */
async function idleRun(lab) {
  const tmux = lab.tmux();
  const run = lab.liveRun(
    { concurrency: 8, maxPanes: 8, tasks: flat(8, "echo > $PANEWARD_TASK_ID; exec sleep 1000") },
    tmux.env,
  );
  await Promise.all(times(8, (index) => lab.written(`t${index}`)));
  const { runnerPid, keeperPid } = lab.status();
  const views = tmux.call("list-panes", "-a", "-F", "#{pane_pid}").split("\n").slice(1).map(Number);
  await pause(1000);
  return { own: [run.child.pid, runnerPid, keeperPid], views };
}

async function medianStart(lab, argv, env) {
  const samples = [];
  for (let count = 0; count < 15; count++) samples.push(await lab.time(argv, { env }));
  return median(samples);
}

export const SPEED = [
  {
    id: "headless",
    work: "200 tasks of `true`, 4 at once, headless",
    unit: "ms",
    against: ["concurrently", "parallel", "pueue"],
    target: 0.8,
    tools: {
      paneward: (lab) => runTeam(lab, { tasks: flat(TASKS) }),
      concurrently: (lab) => lab.time(["concurrently", "-m", "4", ...times(TASKS, () => "true")]),
      parallel: (lab) => lab.time(["parallel", "--will-cite", "-j4", "true"], { input: LINES }),
      async pueue(lab) {
        const call = await pueue(lab, 4);
        const startMs = nowMs();
        for (let count = 0; count < TASKS; count++) call("add", "true");
        call("wait", "--quiet");
        return nowMs() - startMs;
      },
      xargs: (lab) => lab.time(["xargs", "-P4", "-n1", "sh", "-c", "true"], { input: LINES }),
    },
    // A round of pueue takes twenty times as long as any other.
    rounds: { pueue: 1 },
  },
  {
    id: "panes",
    work: "The same in tmux panes",
    unit: "ms",
    against: ["parallel"],
    target: 0.3,
    tools: {
      paneward: (lab) => inPanes(lab, { tasks: flat(TASKS) }),
      parallel: (lab) => parallelTmux(lab, ["-j4", "true"], LINES).done,
      tmux: (lab) => {
        const split = ["tmux", "-S", lab.tmux().socket, "split-window", "-d", "-l", "1", "true"];
        return lab.time(["xargs", "-I{}", ...split], { input: LINES });
      },
    },
  },
  {
    id: "hop",
    work: "One hop of a dependency chain",
    unit: "ms",
    against: ["pueue"],
    target: 0.03,
    tools: {
      paneward: (lab) => runTeam(lab, { tasks: chain(hops(100)) }).then(() => perHop(lab, 100)),
      async pueue(lab) {
        const call = await pueue(lab, 4);
        for (const [id, command] of hops(6).entries())
          call("add", ...(id > 0 ? ["--after", String(id - 1)] : ["--stashed"]), "--", command);
        call("enqueue", "0");
        return perHop(lab, 6);
      },
    },
  },
  {
    id: "first",
    work: "From the command to the first task's first instruction, in a pane",
    unit: "ms",
    against: ["parallel"],
    target: 1,
    tools: {
      async paneward(lab) {
        const { env } = lab.tmux();
        writeFileSync(lab.path("team.yaml"), `tasks:\n  t: ${stamp("first")}\n`);
        const { startMs, done } = lab.start(["paneward", "run"], { env });
        await done;
        return (await lab.stamped("first")) - startMs;
      },
      async parallel(lab) {
        const { startMs, done } = parallelTmux(lab, [], `${stamp(lab.path("first"))}\n`);
        await done;
        return (await lab.stamped("first")) - startMs;
      },
    },
    roundsTimes: 3,
  },
  ...Object.entries({
    pane: ["a closed pane", 0.025, (tmux) => tmux.call("kill-pane", "-t", "%1")],
    server: ["a killed server", 0.05, (tmux) => process.kill(tmux.pid, "SIGKILL")],
  }).map(([id, [cause, target, lose]]) => ({
    id: `lost-${id}`,
    work: `From ${cause} to the headless attempt`,
    unit: "ms",
    against: WINDOW_MS,
    target,
    tools: { paneward: (lab) => afterLoss(lab, lose) },
  })),
  {
    id: "output-pane",
    work: "100 MB of output, logged whole, in a pane",
    unit: "ms",
    against: ["tmux"],
    target: 1,
    tools: {
      paneward: (lab) => logBigFile(lab, lab.tmux().env),
      async tmux(lab) {
        const { call } = lab.tmux();
        const [file, log] = [bigFile(lab), lab.path("log")];
        call(
          "new-window",
          "-d",
          "sh",
          "-c",
          `read go; cat ${file}; exec sleep 1000`,
          ";",
          "pipe-pane",
          "-t",
          "%1",
          `cat > ${log}`,
        );
        const startMs = nowMs();
        call("send-keys", "-t", "%1", "Enter");
        await until("all is logged", () => existsSync(log) && statSync(log).size >= OUTPUT_BYTES * 1.01, 20);
        return nowMs() - startMs;
      },
    },
  },
  {
    id: "output-headless",
    work: "The same headless",
    unit: "ms",
    against: ["concurrently"],
    target: 1,
    tools: {
      paneward: (lab) => logBigFile(lab),
      concurrently: (lab) =>
        lab.time(["concurrently", `cat ${bigFile(lab)}`]).finally(() => expectLogged(lab.path("output"))),
      parallel: (lab) => lab.time(["parallel", "--will-cite", "cat", ":::", bigFile(lab)]),
    },
  },
  {
    id: "idle-cpu",
    work: "Eight idle tasks in panes: CPU of all of paneward, over 10 s",
    unit: "% of a core",
    against: 0.1,
    target: 1,
    rounds: { paneward: 1 },
    tools: {
      async paneward(lab) {
        const { own, views } = await idleRun(lab);
        const used = () => sum([...own, ...views].map(cpuMs));
        // V8 tidies each heap a few times in a process's first seconds of rest.
        await pause(20_000);
        const before = used();
        await pause(10_000);
        return (used() - before) / 100;
      },
    },
  },
  ...Object.entries({
    own: ["command, runner and keeper", 60, ({ own }) => sum(own.map(anonymousMiB))],
    pane: ["each pane", 8, ({ views }) => Math.max(...views.map(anonymousMiB))],
  }).map(([id, [part, against, measure]]) => ({
    id: `idle-memory-${id}`,
    work: `Eight idle tasks: anonymous memory of ${part}`,
    unit: "MiB",
    against,
    target: 1,
    tools: { paneward: async (lab) => measure(await idleRun(lab)) },
  })),
  {
    id: "note",
    work: "A worker's `paneward note`",
    unit: "ms",
    against: ["node"],
    target: 2,
    tools: {
      async paneward(lab) {
        lab.liveRun({ tasks: { t: "node -p 'JSON.stringify(process.env)' > env; exec sleep 1000" } });
        await lab.written("env");
        const ms = await medianStart(
          lab,
          ["paneward", "note", "working"],
          JSON.parse(readFileSync(lab.path("env"), "utf8")),
        );
        if (lab.status().tasks[0].note !== "working") throw new Error("The note did not arrive.");
        return ms;
      },
      node(lab) {
        writeFileSync(lab.path("empty.js"), "");
        return medianStart(lab, ["node", "empty.js"]);
      },
    },
  },
];

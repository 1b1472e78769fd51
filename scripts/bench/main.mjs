// Measures the installed CLI beside its peers: npm run bench [-- --json] [--rounds N] [CASE...]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, release, type } from "node:os";
import { parseArgs } from "node:util";
import { AGENTS } from "./agents.mjs";
import { GIT } from "./git.mjs";
import { GROWTH } from "./growth.mjs";
import { install, isInstalled, Lab, median } from "./lab.mjs";
import { SPEED } from "./speed.mjs";

const PEERS = {
  concurrently: "--version",
  parallel: "--version",
  pueue: "--version",
  xargs: "--version",
  tmux: "-V",
  git: "--version",
};

const { values, positionals } = parseArgs({
  options: { json: { type: "boolean" }, rounds: { type: "string", default: "5" } },
  allowPositionals: true,
});
const all = [...SPEED, ...AGENTS, ...GIT, ...GROWTH];
if (positionals.some((id) => !all.some((known) => known.id === id)) || !(Number(values.rounds) >= 1)) {
  console.error(
    `Give --rounds a number from 1 up, and choose cases from: ${all.map(({ id }) => id).join(", ")}`,
  );
  process.exit(3);
}

// The measurement that is under way is seen out, so that its servers are stopped.
const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interruption.abort());

/** Tools take turns within each round, so that a change in the machine's load falls on all of them. */
async function measure({ id, work, unit, tools, against, target, rounds = {}, roundsTimes = 1 }, root, env) {
  const present = Object.keys(tools).filter((tool) => !(tool in PEERS) || isInstalled(tool, env));
  const samples = Object.fromEntries(present.map((tool) => [tool, []]));
  for (let round = 0; round < Number(values.rounds) * roundsTimes; round++) {
    for (const tool of present.filter((name) => round < (rounds[name] ?? Infinity))) {
      interruption.signal.throwIfAborted();
      const lab = new Lab(root, env);
      try {
        samples[tool].push(await tools[tool](lab));
      } finally {
        await lab.close();
      }
    }
  }
  const medians = Object.fromEntries(present.map((tool) => [tool, median(samples[tool])]));
  const baseline = Array.isArray(against)
    ? Math.min(...against.map((tool) => medians[tool] ?? Infinity))
    : against;
  const ratio = Number.isFinite(baseline) ? medians.paneward / baseline : null;
  const missing = Object.keys(tools).filter((tool) => !present.includes(tool));
  return {
    id,
    work,
    unit,
    medians,
    samples,
    missing,
    against: against ?? null,
    ratio,
    target: target ?? null,
    met: ratio === null ? null : ratio <= target,
  };
}

const figure = (value) =>
  String(value >= 100 ? Math.round(value) : Number(value.toPrecision(value < 1 ? 2 : 3)));

function row({ work, unit, medians: { paneward, ...peers }, missing, against, ratio, target, met }) {
  const beside = [
    ...Object.entries(peers).map(([tool, value]) => `${tool} ${figure(value)}`),
    ...missing.map((tool) => `${tool} is missing`),
    ...(typeof against === "number" ? [`against ${against}`] : []),
  ];
  const verdict = met === null ? "" : `at most ${target}: ${met ? "met" : "**missed**"}`;
  return `| ${work} | ${figure(paneward)} ${unit} | ${beside.join(", ")} | ${ratio === null ? "" : figure(ratio)} | ${verdict} |`;
}

// Under /tmp, because tmux's and pueue's sockets need a short path.
const root = mkdtempSync("/tmp/pw-bench-");
try {
  const env = install(root);
  const version = ([tool, flag]) => [
    tool,
    isInstalled(tool, env) ? execFileSync(tool, [flag], { env, encoding: "utf8" }).split("\n")[0] : null,
  ];
  const versions = { node: process.version, ...Object.fromEntries(Object.entries(PEERS).map(version)) };
  const machine = { cpu: cpus()[0]?.model, cores: availableParallelism(), system: `${type()} ${release()}` };
  const print = values.json ? console.error : console.log;
  print(
    `${JSON.stringify({ ...machine, ...versions })}\n\n| Work | paneward | Beside it | Ratio | Target |\n|---|---|---|---|---|`,
  );
  const results = [];
  for (const chosen of all.filter(({ id }) => positionals.length === 0 || positionals.includes(id))) {
    results.push(await measure(chosen, root, env));
    print(row(results.at(-1)));
  }
  if (values.json) console.log(JSON.stringify({ machine, versions, results }, null, 2));
} finally {
  rmSync(root, { recursive: true, force: true });
}

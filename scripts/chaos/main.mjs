import { createHash, randomInt } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { LANDING } from "./landing.mjs";
import { brokenCopy, MUTANTS, PROJECT } from "./mutants.mjs";
import { playRound, WORKERS } from "./round.mjs";

const USAGE = `usage: npm run chaos -- [--landing] [--faults N] [--seed N] [--break ${Object.keys(MUTANTS).join("|")}] [--json]`;

function refuse(message) {
  process.stderr.write(`${message}\n${USAGE}\n`);
  process.exit(3);
}

function readOptions() {
  const text = { type: "string" };
  const options = {
    faults: text,
    seed: text,
    break: text,
    landing: { type: "boolean" },
    json: { type: "boolean" },
  };
  try {
    const { faults = "500", seed = String(randomInt(1e6)), ...rest } = parseArgs({ options }).values;
    if (!/^[1-9]\d*$/.test(faults) || !/^\d+$/.test(seed))
      throw new Error("--faults and --seed are whole numbers.");
    if (rest.break && !Object.hasOwn(MUTANTS, rest.break))
      throw new Error(`Nothing is called "${rest.break}".`);
    return { ...rest, faults: Number(faults), seed: Number(seed) };
  } catch (error) {
    return refuse(error.message);
  }
}

/** Each round has its own stream, so that its team and its draws do not depend on how earlier rounds went. */
function randomOf(seed, round) {
  let draws = 0;
  return () => createHash("sha256").update(`${seed} ${round} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
}

async function play({ seed, faults: wanted, break: mutant, landing }, project, signal) {
  const kind = landing || MUTANTS[mutant]?.landing ? LANDING : WORKERS;
  const harm = Object.fromEntries(kind.harms.map((name) => [name, 0]));
  const report = { seed, rounds: 0, faults: 0, byKind: {}, activity: {}, harm };
  const add = (table, name, count = 1) => Object.assign(table, { [name]: (table[name] ?? 0) + count });
  while (report.faults < wanted) {
    const random = randomOf(seed, ++report.rounds);
    const cli = join(project, "dist/paneward.cjs");
    const round = await playRound({
      cli,
      kind,
      random,
      faults: wanted - report.faults,
      keepFailed: !mutant,
      signal,
    });
    report.faults += round.faults.length;
    for (const name of round.faults) add(report.byKind, name);
    for (const [name, count] of Object.entries(round.activity)) add(report.activity, name, count);
    for (const [name] of round.findings) add(harm, name);
    const told = round.findings.map(([, message]) => `  ${message}\n`).join("");
    process.stderr.write(`round ${report.rounds}: ${report.faults} of ${wanted} faults\n${told}`);
    if (told && !mutant) process.stderr.write(`  The round is kept in ${round.folder}\n`);
    if (mutant && harm[MUTANTS[mutant].harm] > 0) break;
  }
  return report;
}

function print({ seed, rounds, faults, byKind, activity, harm }) {
  const rows = (table) =>
    Object.entries(table).map(([name, count]) => `${String(count).padStart(6)}  ${name}\n`);
  const sections = [byKind, activity, harm].map((table) => rows(table).join(""));
  process.stdout.write(`\nSeed ${seed}: ${faults} faults in ${rounds} runs\n\n${sections.join("\n")}`);
}

const options = readOptions();
if (process.platform !== "linux") refuse("The chaos run needs Linux, for /proc, flock and setsid.");
if ((await execa("tmux", ["-V"], { reject: false })).failed) refuse("The chaos run needs tmux on PATH.");
const interrupt = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupt.abort());
process.stderr.write(`Seed ${options.seed}\n`);

const copy = options.break ? brokenCopy(options.break) : null;
try {
  if (copy) await execa("tsup", ["--silent"], { cwd: copy, preferLocal: true });
  const report = await play(options, copy ?? PROJECT, interrupt.signal);
  if (options.json) process.stdout.write(`${JSON.stringify(report)}\n`);
  else print(report);
  process.exitCode = Object.values(report.harm).some(Boolean) ? 1 : 0;
} catch (error) {
  if (!interrupt.signal.aborted) throw error;
  process.exitCode = 130;
} finally {
  if (copy) rmSync(copy, { recursive: true, force: true });
}

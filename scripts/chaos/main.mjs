import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { execa } from "execa";
import { copyOfBuild, makeClockSettable } from "./install.mjs";
import { brokenCopy, MUTANTS } from "./mutants.mjs";
import { readOptions, refuse } from "./options.mjs";
import { addRound, emptyReport, formatReport } from "./report.mjs";
import { playRound } from "./round.mjs";
import { SURFACES } from "./surfaces/index.mjs";
import { KINDS } from "./work/index.mjs";

/** Rounds take turns in this order. Real agents are slow to start, so they get few. */
const KIND_TURNS = "commands mixed landing agents commands mixed commands landing mixed commands mixed".split(
  " ",
);
/** Its length shares no factor with that of the kinds' turns, so every kind of round meets every surface. */
const SURFACE_TURNS = ["tmux", "herdr", "tmux", "headless", "zellij", "tmux", "tmux"];

/** Each round has its own stream, so that its team and its draws do not depend on how other rounds went. */
function randomOf(seed, round) {
  let draws = 0;
  return () => createHash("sha256").update(`${seed} ${round} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
}

function whyNoSurface(name) {
  const { program } = SURFACES[name];
  const isThere = program === null || spawnSync("sh", ["-c", 'command -v "$0"', program]).status === 0;
  return isThere ? null : `${program} is not on PATH`;
}

/** What was asked for by name must be there. Anything else that this machine lacks is left out, with a word. */
async function turnsAmong(turns, asked, whyNot) {
  const playable = [];
  for (const name of new Set(asked ?? turns)) {
    const reason = await whyNot(name);
    if (reason && asked)
      throw Object.assign(new Error(`Cannot play "${name}": ${reason}.`), { isUsage: true });
    if (reason) process.stderr.write(`Leaving out "${name}": ${reason}.\n`);
    else playable.push(name);
  }
  return asked ?? turns.filter((name) => playable.includes(name));
}

async function play({ seed, faults: wanted, jobs, work, surface, mutant }, build, interrupt) {
  const kinds = await turnsAmong(KIND_TURNS, work, (name) => KINDS[name].missing?.(build));
  const surfaces = await turnsAmong(SURFACE_TURNS, surface, whyNoSurface);
  const report = emptyReport(seed);
  const isCaught = () => mutant !== undefined && report.harm[MUTANTS[mutant].harm] > 0;
  let [begun, unclaimed] = [0, wanted];

  async function playNext() {
    const number = ++begun;
    const kindName = kinds[(number - 1) % kinds.length];
    const surfaceName = surfaces[(number - 1) % surfaces.length];
    const most = Math.min(unclaimed, KINDS[kindName].mostFaults);
    unclaimed -= most;
    const round = await playRound({
      build,
      kind: KINDS[kindName],
      Surface: SURFACES[surfaceName],
      random: randomOf(seed, number),
      most,
      keepFailed: !mutant,
      signal: interrupt.signal,
    });
    unclaimed += most - round.faults.length;
    addRound(report, { kindName, surfaceName }, round);
    const told = round.findings.map(([harm, message]) => `  ${harm}: ${message}\n`).join("");
    process.stderr.write(
      `round ${number} (${kindName}, ${surfaceName}): ${report.faults} of ${wanted} faults\n${told}`,
    );
    if (told && !mutant) process.stderr.write(`  The round is kept in ${round.folder}\n`);
  }

  async function keepPlaying() {
    while (unclaimed > 0 && !isCaught() && !interrupt.signal.aborted)
      await playNext().catch((error) => interrupt.abort(error));
  }

  // An error stops the other rounds too, and each of them cleans up before it is thrown.
  await Promise.all(Array.from({ length: jobs }, keepPlaying));
  interrupt.signal.throwIfAborted();
  return report;
}

const options = readOptions();
if (process.platform !== "linux") refuse("The chaos run needs Linux, for /proc, flock and setsid.");
const interrupt = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupt.abort(signal));
process.stderr.write(`Seed ${options.seed}\n`);

const build = options.mutant ? brokenCopy(options.mutant) : copyOfBuild();
process.on("exit", () => rmSync(build, { recursive: true, force: true }));
try {
  if (options.mutant) await execa("tsup", ["--silent"], { cwd: build, preferLocal: true });
  makeClockSettable(build);
  const report = await play(options, build, interrupt);
  if (!report.byKind["disk full"] && process.getuid() !== 0)
    process.stderr.write("No disk was filled: mounting a small one needs root.\n");
  process.stdout.write(options.json ? `${JSON.stringify(report)}\n` : formatReport(report));
  process.exitCode = Object.values(report.harm).some(Boolean) ? 1 : 0;
} catch (error) {
  if (error.isUsage) refuse(error.message);
  if (error instanceof Error) throw error;
  process.exitCode = 130;
}

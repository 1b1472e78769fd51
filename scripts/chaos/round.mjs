import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { audit } from "./audit.mjs";
import { drawFault } from "./faults.mjs";
import { isFinished, lastOf, operate } from "./operator.mjs";
import { Stage } from "./stage.mjs";

/** A run whose ledger has not grown for this long is taken to hang, and is audited as it stands. */
const PATIENCE_MS = 120_000;

/** So many faults come straight after the last, and meet paneward while it is dealing with that. */
const SHARE_AT_ONCE = 0.5;

/** Faults follow the work and not only the clock, so that they fall on every step on a machine of any speed. */
async function untilNextFault(stage, { pace }, { random }, isOver) {
  if (random() < SHARE_AT_ONCE) return pause(1);
  const wanted = stage.ledger().length + Math.floor(random() * (pace.mostEntries + 1));
  const end = performance.now() + pace.longestMs;
  while (stage.ledger().length < wanted && performance.now() < end && !isOver()) await pause(15);
  await pause(random() * 100);
}

/** Gives the name of a fault that has hit something. Most draws do, so a few are enough. */
async function injectOne(stage, { faults }, dice, isOver) {
  for (let draws = 0; draws < 4 && !isOver() && !isFinished(stage); draws++) {
    const name = drawFault(faults, dice.random);
    if (await faults[name].inject(stage, dice)) return name;
  }
  return null;
}

/** Some faults take a while to cause, so two are under way at a time. */
async function injectFaults(stage, kind, dice, { most, isOver }) {
  const faults = [];
  let unclaimed = most;
  async function keepInjecting() {
    while (unclaimed > 0 && !isOver()) {
      unclaimed--;
      await untilNextFault(stage, kind, dice, isOver);
      const name = await injectOne(stage, kind, dice, isOver);
      if (name === null) unclaimed++;
      else {
        faults.push(name);
        appendFileSync(stage.path("commands"), `${new Date().toISOString()} FAULT ${name}\n`);
      }
    }
  }
  await Promise.all([keepInjecting(), keepInjecting()]);
  return faults;
}

/** Runs beside the faults, which would come far more slowly if each had to wait for it. */
async function keepInspecting(stage, { inspect }, isOver) {
  const seen = [];
  while (inspect && !isOver()) {
    seen.push(...(await inspect(stage)));
    await pause(300);
  }
  return seen;
}

/** Gives a function that says whether the round is still worth waiting for. */
function watchProgress(stage, signal) {
  let [knownBytes, grewAtMs] = [0, performance.now()];
  return () => {
    signal.throwIfAborted();
    const { size } = statSync(stage.path("ledger"));
    if (size > knownBytes) [knownBytes, grewAtMs] = [size, performance.now()];
    return performance.now() - grewAtMs < PATIENCE_MS;
  };
}

/** Runs one team to its end under at most `most` faults. With `keepFailed`, a failed round leaves its folder. */
export async function playRound({ build, kind, Surface, random, most, keepFailed, signal }) {
  const dice = { random, pick: (items) => items[Math.floor(random() * items.length)] };
  const stage = new Stage(`${build}/dist/paneward.cjs`, Surface);
  const goOn = watchProgress(stage, signal);
  const operateToTheEnd = async () => {
    while (goOn() && !(await operate(stage, kind))) await pause(100);
  };
  let over = false;
  let findings = [];
  try {
    const { team, work } = await kind.makeTeam(stage, { ...dice, most, build });
    stage.mountDisk();
    writeFileSync(stage.inProject("team.yaml"), JSON.stringify(team));
    await stage.surface.start();
    // In the foreground of a pane, the run's own terminal dies with the server, and its resume races the operator's.
    const start = ["run", "--run-id", "chaos"];
    await (random() < 0.5 ? stage.panewardInForeground(...start) : stage.paneward(...start, "--detach"));
    while (goOn() && !lastOf(stage.events(), "worker.started")) await pause(20);
    stage.findSocketFolder();

    const injecting = injectFaults(stage, kind, dice, { most, isOver: () => over });
    const inspecting = keepInspecting(stage, kind, () => over);
    for (const promise of [injecting, inspecting]) stage.meanwhile(promise);
    await operateToTheEnd();
    over = true;
    const [faults, seen] = await Promise.all([injecting, inspecting]);
    await stage.settle();
    // A `retry` that was still on its way may have opened the run again.
    await operateToTheEnd();
    const result = await audit(stage, kind, work);
    findings = [...new Map([...seen, ...result.findings].map((finding) => [finding[1], finding])).values()];
    return { ...result, findings, faults, work, folder: stage.folder };
  } finally {
    over = true;
    stage.dispose({ keepFolder: keepFailed && findings.length > 0 });
  }
}

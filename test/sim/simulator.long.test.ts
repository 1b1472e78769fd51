import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "tsup";
import { expect, onTestFinished, test } from "vitest";
import { brokenCopy, MUTANTS, PROJECT } from "../../scripts/chaos/mutants.mjs";
import { CONCERNS } from "./concerns/index.js";
import { explore, replay } from "./simulate.js";
import { World } from "./world.js";

const { SIM_SEED, SIM_FIRST_SEED = "1", SIM_SCHEDULES = "2000" } = process.env;

/** A simulator that never gets this far proves nothing about it. */
const MUST_HAPPEN = `surface.degraded surface.locked_out surface.unlocked surface.spawn_failed worker.lost
  worker.timed_out task.retried task.skipped task.needs_attention task.fell_over task.added recovery.started
  recovery.exhausted backpressure.released backpressure.exhausted approval.executed inbox.joined
  question.answered message.sent child.returned step.ended task.landed group.expanded service.released
  service.recalled task.lost_service`.split(/\s+/);

/** Bundled and loaded by Node itself, the simulator runs several times as fast as under vitest's loader. */
async function simulatorOf(project) {
  const outDir = mkdtempSync(join(tmpdir(), "pw-sim-"));
  onTestFinished(() => rmSync(outDir, { recursive: true, force: true }));
  const entry = { simulate: join(project, "test/sim/simulate.ts") };
  await build({ entry, outDir, format: "cjs", noExternal: [/./], config: false, silent: true });
  return createRequire(import.meta.url)(join(outDir, "simulate.cjs"));
}

test.runIf(SIM_SEED)("the schedule of SIM_SEED keeps every promise", () => {
  process.stdout.write(`${replay(Number(SIM_SEED)).join("\n")}\n`);
  expect(explore(Number(SIM_SEED), 1).failure).toBeNull();
});

test.skipIf(SIM_SEED)(
  "random teams under random faults keep every promise",
  { timeout: 3_600_000 },
  async () => {
    const { seen, failure } = (await simulatorOf(PROJECT)).explore(
      Number(SIM_FIRST_SEED),
      Number(SIM_SCHEDULES),
    );
    if (failure) {
      const ending = replay(failure.seed).slice(-25).join("\n");
      expect.fail(`Seed ${failure.seed} fails. All of it: SIM_SEED=${failure.seed} npm run sim\n${ending}`);
    }
    const faults = Object.keys(new World(1, CONCERNS, () => {}).gather("faults")).map(
      (name) => `fault: ${name}`,
    );
    expect(
      [
        ...MUST_HAPPEN,
        ...faults,
        "torn batch",
        "sent back",
        "check failed",
        "sent back from landing",
        "landing mended",
        "cleaned up after a failure",
        "over budget",
        "given more",
      ].filter((what) => !seen.has(what)),
    ).toEqual([]);
  },
);

test.skipIf(SIM_SEED)("a seed gives the same schedule each time, and another seed another", () => {
  expect(replay(7)).toEqual(replay(7));
  expect(replay(7)).not.toEqual(replay(8));
});

const MODELLED = Object.keys(MUTANTS).filter((name) => MUTANTS[name].promise);

test.skipIf(SIM_SEED).each(MODELLED)("an engine whose %s is broken is caught", async (mutant) => {
  const copy = brokenCopy(mutant);
  onTestFinished(() => rmSync(copy, { recursive: true, force: true }));
  const broken = await simulatorOf(copy);

  const { failure } = broken.explore(1, 3000);
  expect(failure).toMatchObject({ promise: MUTANTS[mutant].promise });
  expect(broken.replay(failure.seed).at(-1)).toBe(failure.message);
  expect(explore(failure.seed, 1).failure).toBeNull();
});

import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "tsup";
import { expect, onTestFinished, test } from "vitest";
import { brokenCopy } from "../../scripts/chaos/mutants.mjs";
import { CONCERNS } from "./concerns/index.js";
import { explore, replay } from "./simulate.js";
import { World } from "./world.js";

const { SIM_SEED, SIM_FIRST_SEED = "1", SIM_SCHEDULES = "2000" } = process.env;

/** A simulator that never gets this far proves nothing about it. */
const MUST_HAPPEN = `surface.degraded surface.locked_out surface.unlocked surface.spawn_failed worker.lost
  worker.timed_out task.retried task.skipped task.needs_attention task.fell_over task.added recovery.started
  recovery.exhausted backpressure.released backpressure.exhausted approval.executed inbox.joined
  question.answered message.sent child.returned`.split(/\s+/);

test.runIf(SIM_SEED)("the schedule of SIM_SEED keeps every promise", () => {
  process.stdout.write(`${replay(Number(SIM_SEED)).join("\n")}\n`);
  expect(explore(Number(SIM_SEED), 1).failure).toBeNull();
});

test.skipIf(SIM_SEED)("random teams under random faults keep every promise", { timeout: 3_600_000 }, () => {
  const { seen, failure } = explore(Number(SIM_FIRST_SEED), Number(SIM_SCHEDULES));
  if (failure) {
    const ending = replay(failure.seed).slice(-25).join("\n");
    expect.fail(`Seed ${failure.seed} fails. All of it: SIM_SEED=${failure.seed} npm run sim\n${ending}`);
  }
  const faults = Object.keys(new World(1, CONCERNS, () => {}).gather("faults")).map(
    (name) => `fault: ${name}`,
  );
  expect([...MUST_HAPPEN, ...faults, "torn batch"].filter((what) => !seen.has(what))).toEqual([]);
});

test.skipIf(SIM_SEED)("a seed gives the same schedule each time, and another seed another", () => {
  expect(replay(7)).toEqual(replay(7));
  expect(replay(7)).not.toEqual(replay(8));
});

test.skipIf(SIM_SEED).each([
  { mutant: "fencing", promise: "fenced" },
  { mutant: "order", promise: "never twice at once" },
])("an engine whose $mutant is broken is caught breaking $promise", async ({ mutant, promise }) => {
  const copy = brokenCopy(mutant);
  onTestFinished(() => rmSync(copy, { recursive: true, force: true }));
  const entry = { simulate: join(copy, "test/sim/simulate.ts") };
  await build({ entry, outDir: join(copy, "dist"), format: "esm", config: false, silent: true });
  const broken = await import(pathToFileURL(join(copy, "dist/simulate.js")).href);

  const { failure } = broken.explore(1, 2000);
  expect(failure).toMatchObject({ promise });
  expect(broken.replay(failure.seed).at(-1)).toBe(failure.message);
  expect(explore(failure.seed, 1).failure).toBeNull();
});

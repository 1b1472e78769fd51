import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { findOrphans } from "../../scripts/chaos/audit.mjs";
import { Stage } from "../../scripts/chaos/stage.mjs";
import { Headless } from "../../scripts/chaos/surfaces/headless.mjs";
import { LANDING } from "../../scripts/chaos/work/landing.mjs";

function emptyStage() {
  const stage = new Stage("unused", Headless);
  onTestFinished(() => stage.dispose({ keepFolder: false }));
  return stage;
}

/** Commits a task's three files to the branch, as a landing would. */
async function land(stage, { text = "work", isChecked = true } = {}) {
  mkdirSync(stage.inProject("work"), { recursive: true });
  for (const part of [1, 2, 3]) writeFileSync(stage.inProject(`work/t1.${part}`), text);
  await stage.git("add", "work");
  await stage.git("-c", "core.hooksPath=/dev/null", "commit", "-m", "t1");
  if (isChecked) stage.note("passed", "t1", await stage.git("rev-parse", "main"));
}

describe.skipIf(process.platform !== "linux")("the chaos run's audit", () => {
  test("finds a process of the round that is left running", async () => {
    const stage = emptyStage();
    expect(await findOrphans(stage)).toEqual([]);
    const child = spawn("sh", ["-c", "echo up; read never"], { env: stage.env });
    await once(child.stdout, "data");
    expect(await findOrphans(stage)).toEqual([expect.stringContaining(`process ${child.pid} `)]);
  });

  test("does not take a child that is being started for its parent's program", async () => {
    const stage = emptyStage();
    writeFileSync(stage.path("keeper.cjs"), "(echo forked; read never); exit");
    const child = spawn("sh", [stage.path("keeper.cjs")], { env: stage.env });
    await once(child.stdout, "data");
    expect(stage.processes()).toHaveLength(2);
    expect(stage.running("keeper.cjs").map(({ pid }) => pid)).toEqual([child.pid]);
  });

  test.each([
    ["landings repeated or undone", (stage) => land(stage, { text: "again" })],
    ["checkouts harmed", (stage) => writeFileSync(stage.inProject("mine"), "overwritten")],
    ["checkouts harmed", (stage) => writeFileSync(stage.inProject("work/t1.1"), "behind the branch")],
    ["unchecked landings", (stage) => land(stage, { text: "unchecked", isChecked: false })],
  ])("finds %s after a landing that was sound", async (harm, doHarm) => {
    const stage = emptyStage();
    await LANDING.makeTeam(stage, { pick: ([first]) => first });
    await land(stage);
    expect(await LANDING.inspect(stage)).toEqual([]);
    await doHarm(stage);
    expect((await LANDING.inspect(stage)).map(([name]) => name)).toContain(harm);
  });
});

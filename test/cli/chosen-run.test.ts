import { expect, test } from "vitest";
import { openRun } from "../../dist/index.js";
import { kill, Project } from "../support/project.js";

async function hold(project, runId) {
  await project.cli(["run", "--detach", "--run-id", runId]);
  await project.event("approval.requested", {}, { runId });
}

/** Run r1 holds a call, and a later run has ended. */
async function behindAnEndedRun() {
  const project = new Project({ tasks: { ship: "paneward hold --key k --summary Ship" } });
  await hold(project, "r1");
  await project.cli(["exec", "--run-id", "later", "true"]);
  return project;
}

test("a later run that has ended does not hide the live one", async () => {
  const project = await behindAnEndedRun();
  expect((await project.cli(["approvals"])).stdout).toMatch(/^Run r1\na1 ship wants approval/);
  expect((await project.cli(["approvals", "--task", "ship", "--json"])).json.approvals).toMatchObject([
    { runId: "r1", id: "a1" },
  ]);
  expect((await project.cli(["status"])).stdout).toMatch(
    /^Run later succeeded.*Run r1 is also live: ship: Wants approval: Ship\n +→ paneward status --run r1\n$/s,
  );
  expect((await project.cli(["status", "--json"])).json).toMatchObject({
    runId: "later",
    otherLiveRuns: ["r1"],
  });
  const where = { cwd: project.dir, env: project.env };
  expect([openRun(where).id, openRun({ ...where, live: true }).id]).toEqual(["later", "r1"]);
  expect((await project.cli(["approve", "a1"])).stdout).toBe("Approved a1.\n");
  await project.event("run.finished");
  expect((await project.cli(["status"])).stdout).not.toContain("r1");
});

test("a run that has lost its runner and still has workers is resumed and cancelled", async () => {
  const project = await behindAnEndedRun();
  await kill((await project.status()).runnerPid);
  expect((await project.cli(["resume", "--detach", "--json"])).json.runId).toBe("r1");
  expect((await project.cli(["cancel"])).stdout).toBe("Run r1: cancelled.\n");
});

test("with several live runs, approvals pages through all, and a decision must name its run", async () => {
  const project = await behindAnEndedRun();
  await hold(project, "r2");
  const first = (await project.cli(["approvals", "--limit", "1", "--json"])).json;
  expect(first).toMatchObject({ approvals: [{ runId: "r1" }], next: "r1:a1-q0,r2:a0-q0" });
  const second = (await project.cli(["approvals", "--limit", "1", "--cursor", first.next, "--json"])).json;
  expect(second).toMatchObject({ approvals: [{ runId: "r2" }], next: null });
  expect((await project.cli(["approvals", "--run", "r2", "--json"])).json.approvals).toHaveLength(1);
  for (const [args, code] of [
    [["approve", "a1"], "several_runs"],
    [["approvals", "--task", "shop"], "unknown_task"],
    [["approvals", "--cursor", "r1:x"], "bad_usage"],
  ])
    expect((await project.cli([...args, "--json"])).json.error.code).toBe(code);
});

import { expect, test } from "vitest";
import { gate, kill, Project } from "../../support/project.js";

async function live() {
  const project = new Project({ defaults: { env: { WHO: "team" } }, tasks: { slow: gate("go") } });
  await project.cli(["run", "--detach", "--run-id", "r1"]);
  return project;
}

test("the operator adds a task to the live run, which may need any other", async () => {
  const project = await live();
  await project.cli(["exec", "true"]);
  const added = await project.cli(["add", "last", "echo $WHO > out", "--needs", "slow", "--json"]);
  expect(added.json).toEqual({ id: "last", created: true, runId: "r1" });
  expect(await project.task("last")).toMatchObject({ status: "queued", parent: null, needs: ["slow"] });
  project.open("go");
  expect(await project.written("out")).toBe("team");
});

test("--wait gives the task's output and its failure, also for one added before", async () => {
  const project = await live();
  const said = await project.cli(["add", "say", "--wait", "--", "echo", "$WHO"]);
  expect([said.code, said.stdout]).toEqual([0, "$WHO\n"]);
  await project.cli(["add", "bad", "exit 4", "--optional"]);
  const failed = await project.cli(["add", "bad", "--wait"]);
  expect([failed.code, failed.stderr]).toEqual([
    1,
    expect.stringContaining("Task bad did not succeed (failed)"),
  ]);
  project.open("go");
  expect((await project.event("run.finished")).data.status).toBe("succeeded");
});

test("a taken id, a lost runner and an ended run are refused with a remedy", async () => {
  const project = await live();
  const refused = async (...args) => (await project.cli(["add", ...args, "--json"])).json.error;
  expect(await refused("slow", "true")).toMatchObject({
    code: "task_exists",
    remedy: expect.stringContaining("retry slow"),
  });
  expect((await refused("idle")).message).toBe("Task idle has nothing to do.");
  const waiting = refused("endless", gate("never"), "--wait");
  await project.event("worker.started", { taskId: "endless" });
  await kill((await project.status()).runnerPid);
  expect(await waiting).toMatchObject({ code: "no_runner", remedy: "paneward resume --run r1" });
  expect((await refused("more", "true")).code).toBe("no_runner");
  await project.cli(["cancel"]);
  expect(await refused("more", "true")).toMatchObject({
    code: "run_ended",
    remedy: expect.stringContaining("exec"),
  });
});

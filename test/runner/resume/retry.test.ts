import { expect, test } from "vitest";
import { attemptsOf, gate, Project } from "../../support/project.js";
import { firstAttemptWaits, survivorsIn } from "../../support/scripts.js";

const chain = {
  done: "echo x >> dones",
  a: { run: "test -e fixed", needs: ["done"] },
  b: { run: "true", needs: ["a"] },
  c: { run: "true", needs: ["b"] },
};

test("in an ended run, a task and its skipped dependants run again, and nothing else", async () => {
  const project = new Project({ tasks: chain });
  await project.run().done;
  expect((await project.cli(["retry", "c", "--json"])).json.error.remedy).toBe("paneward retry a --run r1");
  expect((await project.cli(["retry", "done", "--json"])).json.error.code).toBe("task_succeeded");
  project.write("fixed", "");
  const { code, json } = await project.cli(["retry", "a", "--json"]);
  expect([code, json.status, project.read("dones")]).toEqual([0, "succeeded", "x\n"]);
});

test("in a live run it does the same, and waits for the run", async () => {
  const project = new Project({ tasks: { ...chain, long: gate("long") } });
  const run = project.run();
  await project.event("task.skipped", { taskId: "c" });
  project.write("fixed", "");
  const retry = project.start(["retry", "a"]);
  await project.event("task.succeeded", { taskId: "c" });
  project.open("long");
  expect([(await run.done).code, (await retry.done).code]).toEqual([0, 0]);
});

test("after a cancelled run it brings back the dependants that never started", async () => {
  const project = new Project({ tasks: { a: firstAttemptWaits("a"), b: { run: "true", needs: ["a"] } } });
  project.run();
  await project.written("a.up");
  await project.cli(["cancel"]);
  expect((await project.cli(["retry", "a", "--json"])).json.status).toBe("succeeded");
});

test("a live task is refused without --force, and with it is stopped before it starts again", async () => {
  const project = new Project({
    tasks: { a: `trap '' TERM; ${firstAttemptWaits("a")}; ${survivorsIn("a.up")} > survivors` },
  });
  project.run();
  await project.written("a.up");
  expect(await project.cli(["retry", "a"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--force"),
  });
  const { json } = await project.cli(["retry", "a", "--force", "--json"]);
  expect([attemptsOf(json).a, project.read("survivors")]).toEqual([
    ["headless:cancelled", "headless:succeeded"],
    "",
  ]);
});

test("redone work leaves its dependants stale, and the remedy runs only those", async () => {
  const step = (id, ...needs) => ({ run: `printf ${id} >> ran`, needs });
  const project = new Project({ tasks: { a: step("a"), b: step("b", "a"), c: step("c", "b") } });
  await project.run().done;
  const remedy = "paneward retry b --dependants --run r1";
  const { code, stdout } = await project.cli(["retry", "a", "--force"]);
  expect([code, stdout]).toEqual([0, expect.stringContaining(remedy)]);
  expect((await project.cli(["status"])).stdout).toMatch(/c +succeeded, stale/);
  expect((await project.status()).tasks.map(({ stale }) => stale)).toEqual([false, true, true]);

  const { json } = await project.cli([...remedy.split(" ").slice(1), "--json"]);
  expect([json.tasks.some(({ stale }) => stale), project.read("ran")]).toEqual([false, "abcabc"]);
  await project.cli(["retry", "c", "b", "--force"]);
  expect(project.read("ran")).toBe("abcabcbc");
});

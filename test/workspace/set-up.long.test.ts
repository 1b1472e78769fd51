import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { alive, attemptsOf, kill } from "../support/project.js";
import { repository } from "../support/repository.js";

const count = 'echo $PANEWARD_TASK_ID >> "$PANEWARD_CHECKOUT/setups"';

test("runs once in a worktree, and again in one that is made anew", async () => {
  const { project } = repository({
    defaults: { worktree: { setup: `${count}; echo $WORD > built` } },
    tasks: { a: { run: "grep hi built && test -e file", cwd: "sub", env: { WORD: "hi" }, worktree: true } },
  });
  const { path } = (await project.run().done).json.tasks[0].worktree;
  const again = async () => [(await project.cli(["retry", "a", "--force"])).code, project.read("setups")];
  expect(await again()).toEqual([0, "a\n"]);
  rmSync(path, { recursive: true });
  expect(await again()).toEqual([0, "a\na\n"]);
});

test("one that fails keeps the work from starting, and a retry runs it again", async () => {
  const setup = 'echo why; test -e "$PANEWARD_CHECKOUT/mended"';
  const { project } = repository({ tasks: { a: { run: count, worktree: { setup } } } });
  const { error } = (await project.run().done).json.tasks[0];
  expect([error.code, project.read("setups")]).toEqual(["setup_failed", ""]);
  expect(project.read(".paneward/runs/r1/tasks/a/1.setup.log")).toContain("why\n");
  project.write("mended", "");
  expect((await project.cli(["retry", "a"])).code).toBe(0);
});

test("one that its keeper's death cuts short is ended and run again", async () => {
  const setup = `${count}; cd "$PANEWARD_CHECKOUT"; [ -e pid ] || { echo $$ > pid; exec sleep 600; }`;
  const { project } = repository({ tasks: { a: { run: "true", worktree: { setup } } } });
  const { done } = project.run();
  const pid = Number(await project.written("pid"));
  await kill((await project.event("keeper.started")).data.pid);
  expect(attemptsOf((await done).json)).toEqual({ a: ["headless:succeeded"] });
  expect([alive(pid), project.read("setups")]).toEqual([false, "a\na\n"]);
});

test("one that is cut short four times leaves its task to a person, whose retry sets it up", async () => {
  const setup = `${count}; cd "$PANEWARD_CHECKOUT"; [ -e quick ] || { echo up > up-$(grep -c . setups); exec sleep 600; }`;
  const { project } = repository({ tasks: { a: { run: "true", retries: 1, worktree: { setup } } } });
  const { done } = project.run();
  for (const nth of [1, 2, 3, 4]) {
    await project.written(`up-${nth}`);
    await kill((await project.event("keeper.started", {}, { nth })).data.pid);
  }
  expect((await done).json.tasks).toMatchObject([
    { status: "needs_attention", error: { code: "lost_repeatedly" }, attempts: [{}] },
  ]);
  project.write("quick", "");
  expect((await project.cli(["retry", "a"])).code).toBe(0);
});

test("two tasks are set up at once", async () => {
  const setup =
    'cd "$PANEWARD_CHECKOUT"; touch $PANEWARD_TASK_ID; until [ -e a -a -e b ]; do sleep 0.02; done';
  const { project } = repository({ defaults: { worktree: { setup } }, tasks: { a: "true", b: "true" } });
  expect((await project.run().done).code).toBe(0);
});

test.each([
  [{ from: "b", base: "main" }, "both from and base"],
  [{ branch: "-f" }, "not a name that git takes"],
])("worktree: %j is refused", async (worktree, words) => {
  const { project } = repository({
    tasks: { a: { run: "true", worktree }, b: { run: "true", worktree: true } },
  });
  expect(await project.cli(["validate"])).toMatchObject({ code: 3, stderr: expect.stringContaining(words) });
});

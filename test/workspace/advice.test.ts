import { expect, test } from "vitest";
import { repository } from "../support/repository.js";

const defaults = { worktree: true };

test.each(["validate", "run"])("%s says what a worktree will be without", async (command) => {
  const { project } = repository({ defaults, tasks: { a: "true", b: { run: "true", needs: "a" } } });
  project.write("sub/file", "mine\n");
  const { code, stderr } = await project.cli([command]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('worktree: {from: "a"}')]);
  expect(stderr).toMatch(/uncommitted.*sub\/file/);
});

test("nothing is said of a task that has `from`, or of an edit to the team file", async () => {
  const { project } = repository({
    defaults,
    tasks: {
      a: "true",
      b: { run: "true", worktree: { from: "a" } },
      c: { run: "true", needs: "a", worktree: { from: "b" } },
    },
  });
  project.write("team.yaml", `${project.read("team.yaml")}\n`);
  expect(await project.cli(["validate"])).toMatchObject({ code: 0, stderr: "" });
});

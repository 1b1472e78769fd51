import { expect, test } from "vitest";
import { repository } from "../support/repository.js";

function handOn(work, gate) {
  return repository({
    tasks: { w: { run: work, worktree: true }, gate: { run: gate, worktree: { from: "w" } } },
  });
}

test("staged, changed, new and deleted files are handed on, and the source stays as it was", async () => {
  const { project, git } = handOn(
    "echo 1 > staged; git add staged; echo 2 >> staged; touch new; rm sub/file",
    "grep 2 staged && test -e new && test ! -e sub/file",
  );
  const { code, json } = await project.run().done;
  expect([code, json.tasks[0].worktree.commits]).toEqual([0, 0]);
  expect(git("-C", json.tasks[0].worktree.path, "status", "--porcelain")).toBe(
    "AM staged\n D sub/file\n?? new",
  );
});

test.each([
  [
    "an edit that git is told to overlook",
    "git update-index --assume-unchanged sub/file; echo a >> sub/file",
  ],
  [
    "work beside a branch that was left",
    "echo a >> sub/file; git commit -qam a; git checkout -q --detach main",
  ],
])("%s is handed on", async (_, work) => {
  const { project } = handOn(`${work}; touch new`, "grep a sub/file && test -e new");
  expect((await project.run().done).code).toBe(0);
});

test("a retry with commits of its own goes on while its source's uncommitted work is the same", async () => {
  const { project } = handOn(
    "touch new",
    "git commit -q --allow-empty -m g; [ $PANEWARD_ATTEMPT != 1 ] && ls new",
  );
  await project.run().done;
  expect((await project.cli(["retry", "gate"])).code).toBe(0);
});

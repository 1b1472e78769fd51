import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { repository } from "../support/repository.js";

// git-crypt shows no diff of a file with only a few bytes.
const tasks = {
  a: {
    run: "grep -x first-draft-of-the-data f.dat && echo second-draft-of-the-data > f.dat && git commit -qam two && echo third-draft-of-the-data > g.dat",
    worktree: true,
  },
  b: {
    run: "grep -x second-draft-of-the-data f.dat && grep -x third-draft-of-the-data g.dat",
    worktree: { from: "a" },
  },
  idle: { run: "true", worktree: true },
};

function filtered(setUp) {
  const { project, git } = repository({ tasks });
  setUp(project, git);
  project.write("f.dat", "first-draft-of-the-data\n");
  git("add", ".");
  git("commit", "-m", "filtered");
  return { project, git };
}

function lfs(_, git) {
  git("lfs", "install", "--local");
  git("lfs", "track", "*.dat");
}

function crypt(project, git) {
  git("crypt", "init");
  project.write(".gitattributes", "*.dat filter=git-crypt diff=git-crypt\n");
}

test.each([
  ["git-lfs", lfs, /^version https:/, /\+oid sha256/],
  [
    "git-crypt",
    crypt,
    /GITCRYPT/,
    /-first-draft-of-the-data\n\+second-draft-of-the-data.*\+third-draft-of-the-data/s,
  ],
])("with %s, work is read, stored, handed on, shown and removed", async (_, setUp, stored, shown) => {
  const { project, git } = filtered(setUp);
  const { json } = await project.run().done;
  expect(json.tasks.map(({ error, worktree }) => [error, worktree.warnings, worktree.uncommitted])).toEqual([
    [null, undefined, 1],
    [null, undefined, 0],
    [null, undefined, 0],
  ]);
  expect(git("cat-file", "blob", "paneward/r1/b:g.dat")).toMatch(stored);
  expect((await project.cli(["diff", "a"])).stdout).toMatch(shown);
  await project.cli(["gc"]);
  await project.cli(["drop", "a", "b", "--force"]);
  expect(json.tasks.filter(({ worktree }) => existsSync(worktree.path))).toEqual([]);
  // The checkout still has its keys and its objects.
  project.write("f.dat", "spoilt");
  git("restore", "f.dat");
  expect(project.read("f.dat")).toBe("first-draft-of-the-data\n");
});

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Stands for the project's folder in all that is stored. */
export const PLACE = "/the/project";

export const GIT_IDENTITY = {
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

/** Git's own files are stored as a stream of commits. Each runner writes `bin/` again. */
const LEFT_OUT = /(^|\/)(\.git|bin)(\/|$)/;

const git = (cwd, args, input) => execFileSync("git", args, { cwd, input, encoding: "utf8", stdio: "pipe" });

/** A project with its repository, its run folders and their worktrees, as plain JSON. */
export function storeProject(folder, install) {
  const files = readdirSync(folder, { recursive: true })
    .filter((name) => !LEFT_OUT.test(name) && statSync(join(folder, name)).isFile())
    .sort()
    .map((name) => [name, readFileSync(join(folder, name), "utf8")])
    .map(([name, text]) => [
      name,
      [
        [folder, PLACE],
        [install, "/the/install"],
        [process.execPath, "/the/node"],
      ].reduce((all, pair) => all.replaceAll(...pair), text),
    ]);
  return { commits: git(folder, ["fast-export", "--all"]), files: Object.fromEntries(files) };
}

export function restoreProject({ commits, files }, folder) {
  const texts = Object.entries(files).map(([name, text]) => [name, text.replaceAll(PLACE, folder)]);
  git(folder, ["init", "--initial-branch", "main"]);
  git(folder, ["fast-import"], commits);
  git(folder, ["reset", "--hard"]);
  for (const [, text] of texts.filter(([name]) => name.endsWith("/worktree.json"))) {
    const { path, branch } = JSON.parse(text);
    git(folder, ["worktree", "add", path, branch]);
  }
  for (const [name, text] of texts) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

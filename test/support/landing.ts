import { existsSync, readdirSync } from "node:fs";
import { expect } from "vitest";
import { repository } from "./repository.js";

/** Shell that blocks until the test calls `project.open(name)`, from whichever folder it runs in. */
export const gateIn = (name) => `until [ -e "$HOME/${name}.open" ]; do sleep 0.02; done`;

/** A repository whose tasks all have worktrees, with what tests of landing ask of it. */
export function landingRepository(tasks, defaults = {}, more = {}) {
  const { project, git } = repository({
    surface: "headless",
    defaults: { worktree: true, ...defaults },
    tasks,
    ...more,
  });
  project.open = (name) => project.write(`../home/${name}.open`, "");
  return {
    project,
    git,
    merge: (...args) => project.cli(["merge", "--json", ...args]),
    hook: (name, script) => project.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 }),
    /** Commits files in the checkout, as its user would. */
    commit(files, message = "mine") {
      for (const [name, text] of Object.entries(files)) project.write(name, text);
      git("add", "--", ...Object.keys(files));
      git("commit", "-qm", message);
      return git("rev-parse", "HEAD");
    },
    /** Expects that no landing has left anything, and that the checkout has only the changes given. */
    expectTidy(status = "") {
      const own = project.path(".git/paneward");
      expect({
        status: git("status", "--porcelain"),
        combinations: git("worktree", "list").match(/\S+\.landing/g),
        trails: existsSync(own) ? readdirSync(own).filter((name) => name.endsWith(".json")) : [],
        locks: readdirSync(project.path(".git"), { recursive: true }).filter((name) =>
          /\.(lock|paneward)$/.test(name),
        ),
      }).toEqual({ status, combinations: null, trails: [], locks: [] });
    },
  };
}

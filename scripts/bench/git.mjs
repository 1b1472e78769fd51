import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runTeam } from "./speed.mjs";

// Plain git does the same job as paneward, in one shell script.

const FILES = 5000;
const WORK = "echo new > new && git add new && git commit -qm work";

/** Makes the lab's folder a repository of a middling project: 5,000 files of 4 KB, in 250 folders. */
function repository(lab) {
  const sample = join(lab.root, "repository");
  const git = (...args) => lab.call(["git", ...args]);
  writeFileSync(join(lab.env.HOME, ".gitconfig"), "[user]\nname = Bench\nemail = bench@example.invalid\n");
  if (!existsSync(sample)) {
    for (let number = 0; number < FILES; number++) {
      const folder = join(sample, "src", `part-${number % 250}`);
      mkdirSync(folder, { recursive: true });
      writeFileSync(
        join(folder, `file-${number}.js`),
        Buffer.alloc(4096, `export const value = ${number};\n`),
      );
    }
    writeFileSync(join(sample, ".gitignore"), "/*\n!/src\n!/new\n!/mine\n");
    for (const args of [["init", "--initial-branch=main"], ["add", "."], ["commit", "-m", "Start"], ["gc"]])
      git("-C", sample, ...args);
  }
  cpSync(join(sample, ".git"), lab.path(".git"), { recursive: true });
  git("reset", "--hard");
  // git reads the whole of any file that is as new as the index. A checkout that is in use has none.
  lab.call(["sh", "-c", "find src -type f -exec touch -d '1 minute ago' {} + && git update-index --refresh"]);
  return git;
}

function moveBranchOn(lab) {
  lab.call(["sh", "-c", "echo mine > mine && git add mine && git commit -qm mine"]);
}

function expectLanded(lab, ms) {
  if (!existsSync(lab.path("new"))) throw new Error("The work did not land.");
  return ms;
}

/** The time from the start of the task to that of its worker. */
function worktreeMs(lab) {
  const events = lab.events();
  const at = (wanted) => Date.parse(events.find(({ type }) => type === wanted).ts);
  return at("worker.started") - at("task.started");
}

export const GIT = [
  {
    id: "worktree",
    work: "A worktree of 5,000 files, from the task's start to its worker's",
    unit: "ms",
    against: ["git"],
    target: 1.5,
    tools: {
      async paneward(lab) {
        repository(lab);
        await runTeam(lab, {
          worktreeDir: lab.path("worktrees"),
          tasks: { t: { run: "true", worktree: true } },
        });
        return worktreeMs(lab);
      },
      git(lab) {
        repository(lab);
        return lab.time(["git", "worktree", "add", "-b", "task", "task"]);
      },
    },
  },
  {
    id: "landing",
    work: "`merge` in that repository: combine in a fresh worktree, check, and move the branch",
    unit: "ms",
    against: ["git"],
    target: 1.5,
    tools: {
      async paneward(lab) {
        repository(lab);
        await runTeam(lab, {
          worktreeDir: lab.path("worktrees"),
          tasks: { t: { run: WORK, worktree: true, check: "test -e new" } },
        });
        moveBranchOn(lab);
        return expectLanded(lab, await lab.time(["paneward", "merge", "t"]));
      },
      async git(lab) {
        repository(lab)("worktree", "add", "-b", "task", "task");
        lab.call(["sh", "-c", `cd task && ${WORK}`]);
        moveBranchOn(lab);
        const script = `git worktree add --detach both main && git -C both merge --no-edit task && (cd both && test -e new) &&
          git merge --ff-only "$(git -C both rev-parse HEAD)" && git worktree remove --force both`;
        return expectLanded(lab, await lab.time(["sh", "-c", script]));
      },
    },
  },
];

import type { CommandSpec } from "../command-spec.js";

export const REVIEW_COMMANDS: CommandSpec[] = [
  {
    usage: "diff <task>",
    summary: "Show all that a task changed, committed or not",
    examples: ["diff fix", "diff fix --stat"],
    options: [{ flags: "--stat", help: "only name the files, and count their changed lines" }],
    scope: "task",
    load: () => import("../commands/diff.js"),
  },
  {
    usage: "merge <task...>",
    summary: "Land tasks' work on a branch, if their checks pass there",
    examples: ["merge fix", "merge api docs --into release --squash"],
    options: [
      { flags: "--into <branch>", help: "where to land (default: the branch that the task started from)" },
      { flags: "--squash", help: "land each task's work as one commit" },
      { flags: "--message <text>", help: "the message of the commits that this makes" },
      { flags: "--force", help: "also land stale or unfinished work; checks still apply" },
    ],
    scope: "task",
    startsCommands: true,
    load: () => import("../commands/merge.js"),
  },
  {
    usage: "drop <task...>",
    summary: "Discard tasks' worktrees and branches",
    examples: ["drop fix", "drop first-try second-try --force"],
    options: [{ flags: "--force", help: "also discard work that has not landed" }],
    scope: "task",
    load: () => import("../commands/drop.js"),
  },
];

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
    usage: "drop <task...>",
    summary: "Discard tasks' worktrees and branches",
    examples: ["drop fix", "drop first-try second-try --force"],
    options: [{ flags: "--force", help: "also discard work that has not landed" }],
    scope: "task",
    load: () => import("../commands/drop.js"),
  },
];

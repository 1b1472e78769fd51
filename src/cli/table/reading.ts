import type { CommandSpec } from "../command-spec.js";

export const READING_COMMANDS: CommandSpec[] = [
  {
    usage: "status",
    summary: "Show a run and its tasks",
    examples: ["status", "status --json"],
    scope: "run",
    load: () => import("../commands/status.js"),
  },
  {
    usage: "watch",
    summary: "Follow a run on a dashboard; ? lists its keys",
    examples: ["watch", "watch --run nightly", "watch --all"],
    options: [{ flags: "--all", help: "the live runs and the latest run of every project of yours" }],
    scope: "run",
    prefersLive: true,
    load: () => import("../commands/watch.js"),
  },
  {
    usage: "list",
    summary: "List the runs, the latest first",
    examples: ["list", "list --all"],
    options: [{ flags: "--all", help: "every project of yours, with what needs a person first" }],
    scope: "folder",
    load: () => import("../commands/list.js"),
  },
  {
    usage: "logs <task>",
    summary: "Print a task's output, or an agent's conversation",
    examples: ["logs test --follow", "logs test --attempt 1"],
    options: [
      { flags: "--attempt <n>", help: "which attempt (default: the latest)", kind: "count" },
      { flags: "-f, --follow", help: "keep printing until the task ends" },
      { flags: "--raw", help: "print the bytes as they are, also for an agent or to a terminal" },
    ],
    scope: "run",
    load: () => import("../commands/logs.js"),
  },
  {
    usage: "result <task>",
    summary: "Print a task's whole result, such as an agent's answer",
    examples: ["result plan", "result plan --run nightly"],
    scope: "task",
    load: () => import("../commands/result.js"),
  },
  {
    usage: "events",
    summary: "Print a run's journal, one event a line",
    examples: ["events --follow"],
    options: [{ flags: "-f, --follow", help: "keep printing until the run ends" }],
    scope: "run",
    load: () => import("../commands/events.js"),
  },
  {
    usage: "attach <task>",
    summary: "Show a live worker in this terminal; Ctrl-] leaves",
    examples: ["attach test"],
    scope: "run",
    prefersLive: true,
    load: () => import("../commands/attach.js"),
  },
];

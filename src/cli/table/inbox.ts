import type { CommandSpec } from "../command-spec.js";

export const INBOX_COMMANDS: CommandSpec[] = [
  {
    usage: "approvals",
    summary: "List the held calls and questions of the live runs and the latest",
    examples: ["approvals --status pending", "approvals --task lead --limit 20"],
    options: [
      { flags: "--task <task>", help: "only this task's, and its children's" },
      {
        flags: "--status <status>",
        help: "only those that are",
        choices: ["pending", "approved", "denied", "expired", "cancelled", "superseded", "answered"],
      },
      { flags: "--limit <n>", help: "at most this many", kind: "count" },
      { flags: "--cursor <cursor>", help: "go on where the page before ended" },
    ],
    scope: "run",
    load: () => import("../commands/approvals.js"),
  },
  {
    usage: "approve <id...>",
    summary: "Let held calls go ahead",
    examples: ["approve a1", "approve a1 --always", 'approve a1 a2 --like "npm test*"'],
    options: [
      { flags: "--always", help: "also let the task's later calls with this effect through" },
      {
        flags: "--like <pattern>",
        help: "also add this allow rule to the run; may be repeated",
        kind: "list",
      },
    ],
    scope: "run",
    prefersLive: true,
    load: () => import("../commands/approve.js"),
  },
  {
    usage: "deny <id...>",
    summary: "Refuse held calls",
    examples: ['deny a1 --reason "Use the staging database."'],
    options: [{ flags: "--reason <text>", help: "tell the worker why" }],
    scope: "run",
    prefersLive: true,
    load: () => import("../commands/deny.js"),
  },
  {
    usage: "mode <mode> [task]",
    summary: "Set the approval mode: manual, accept-edits or auto; default clears it",
    examples: ["mode accept-edits", "mode auto docs", "mode default docs"],
    scope: "run",
    prefersLive: true,
    load: () => import("../commands/mode.js"),
  },
  {
    usage: "answer <id> <text...>",
    summary: "Answer a worker's question",
    examples: ['answer q1 "eu-west-1"'],
    scope: "run",
    prefersLive: true,
    load: () => import("../commands/answer.js"),
  },
  {
    usage: "steer <task> <text...>",
    summary: "Send a task a message, which replaces its held calls",
    examples: ['steer fix "Leave the public API as it is."'],
    scope: "run",
    prefersLive: true,
    load: () => import("../commands/steer.js"),
  },
];

import { APPROVAL_MODES } from "../../core/team.js";
import type { CommandSpec } from "../command-spec.js";

export const WORKER_COMMANDS: CommandSpec[] = [
  {
    usage: "note <text...>",
    summary: "Report progress; a later attempt is told of it",
    examples: ['note "migrated 40 of 90 tables"'],
    load: () => import("../commands/note.js"),
  },
  {
    usage: "done [result...]",
    summary: "Report success now; the worker is then ended",
    examples: ['done "all green"', "done --file report.md"],
    options: [{ flags: "--file <path>", help: "take the result from a file, or with - from stdin" }],
    load: () => import("../commands/done.js"),
  },
  {
    usage: "hold [command...]",
    summary: "Wait for approval, then run the command at most once",
    examples: ["hold --key deploy -- ./deploy.sh prod", 'hold --key wipe --summary "Drop the test database"'],
    options: [
      { flags: "--key <key>", help: "names the call within its task, across attempts (required)" },
      {
        flags: "--effect <effect>",
        help: "what it does, external unless given",
        choices: ["edit", "external"],
      },
      { flags: "--summary <text>", help: "one line for the operator" },
    ],
    startsCommands: true,
    load: () => import("../commands/hold.js"),
  },
  {
    usage: "ask <text...>",
    summary: "Ask a question, and print the answer",
    examples: ['ask "Which region?"'],
    load: () => import("../commands/ask.js"),
  },
  {
    usage: "inbox",
    summary: "Print the steering messages not yet read",
    examples: ["inbox"],
    load: () => import("../commands/inbox.js"),
  },
  {
    usage: "add <id> [command...]",
    summary: "Add a task to the live run; from a worker, start a child or give a failed one other work",
    examples: ["add lint --wait -- npm run lint", 'add docs --agent claude --prompt "Update the manual."'],
    options: [
      { flags: "--wait", help: "wait for the task, and print its result" },
      { flags: "--optional", help: "its failure does not fail the run" },
      { flags: "--agent <names>", help: "the coding agent, or several to try in order, with commas" },
      { flags: "--prompt <text>", help: "what the agent is to do" },
      { flags: "--prompt-file <path>", help: "take the prompt from a file" },
      {
        flags: "--needs <task>",
        help: "start once this task has succeeded; for a child, a sibling",
        kind: "list",
      },
      { flags: "--timeout <duration>", help: "how long an attempt may take" },
      { flags: "--worktree", help: "work in a git worktree and branch of its own" },
      {
        flags: "--check <command>",
        help: "must succeed for the task to, or its agent is sent back",
      },
      {
        flags: "--approval-mode <mode>",
        help: "a child's is never looser than its parent's",
        choices: APPROVAL_MODES,
      },
    ],
    startsCommands: true,
    scope: "run",
    prefersLive: true,
    load: () => import("../commands/add.js"),
  },
  {
    usage: "mcp",
    summary: "Offer the workers' commands as MCP tools on stdio",
    examples: ["mcp"],
    load: () => import("../commands/mcp.js"),
  },
];

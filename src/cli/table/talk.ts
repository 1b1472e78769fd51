import type { CommandSpec } from "../command-spec.js";
import { dependants, detach, surface } from "./runs.js";

export const TALK_COMMANDS: CommandSpec[] = [
  {
    usage: "agent <name> [prompt...]",
    summary: "Start an agent here; it outlives this terminal",
    examples: ['agent claude "Plan the migration"', "agent codex --worktree --id port -- --search"],
    options: [
      { flags: "--id <id>", help: "name the task (default: the agent's name)" },
      { flags: "--worktree", help: "work in a git worktree and branch of its own" },
      { flags: "--check <command>", help: "must succeed once you end the agent, or that is sent back" },
      { flags: "--model <model>", help: "the model, by the agent's own name for it" },
      { flags: "--team <file>", help: "a team file whose `agents`, `env`, `approvals` and `notify` apply" },
      { flags: "--detach", help: "return once it has started, and leave it going" },
    ],
    strayOption: "If it is meant for the agent, put -- before it.",
    scope: "folder",
    startsCommands: true,
    load: () => import("../commands/agent.js"),
  },
  {
    usage: "open <task>",
    summary: "Join a task's conversation, live or ended; Ctrl-] leaves",
    examples: ["open claude", "open fix --ui"],
    options: [
      { flags: "--ui", help: "move a live headless agent into its own UI" },
      { flags: "--detach", help: "return once its agent has started" },
    ],
    scope: "run",
    load: () => import("../commands/open.js"),
  },
  {
    usage: "revise <task> <text...>",
    summary: "Send an ended task's agent back to work",
    examples: ['revise fix "Add a test for the empty list."'],
    options: [dependants, surface, detach],
    scope: "run",
    load: () => import("../commands/revise.js"),
  },
  {
    usage: "finish <task>",
    summary: "End an interactive task as a success, with its last answer",
    examples: ["finish claude"],
    scope: "run",
    load: () => import("../commands/finish.js"),
  },
];

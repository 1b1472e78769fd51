import { SURFACE_CHOICES, SURFACES } from "../../surface/registry.js";
import type { CommandSpec, OptionSpec } from "../command-spec.js";

export const surface: OptionSpec = {
  flags: "--surface <surface>",
  help: "where to show tasks",
  choices: SURFACE_CHOICES,
};
export const detach: OptionSpec = { flags: "--detach", help: "return at once, and leave the run going" };
export const dependants: OptionSpec = {
  flags: "--dependants",
  help: "also run again what ran on the old work",
};

const output: OptionSpec = {
  flags: "--output <style>",
  help: "print the tasks' output too",
  choices: ["stream", "grouped"],
};
const unattended: OptionSpec = { flags: "--unattended", help: "deny whatever would wait for a person" };

/** The options of every command that starts a run. */
const START_OPTIONS: OptionSpec[] = [
  surface,
  { flags: "--concurrency <n>", help: "how many tasks at once (default: the team's, else 4)", kind: "count" },
  { flags: "--run-id <id>", help: "name the run" },
  detach,
  output,
  unattended,
  { flags: "--anyway", help: "start although an interrupted run of this team has live workers" },
];

export const RUN_COMMANDS: CommandSpec[] = [
  {
    usage: "run [file]",
    summary: "Run a team (team.yaml by default)",
    examples: ["run", `run release.yaml --surface ${SURFACES[0]?.name} --only test`, "run --reuse"],
    options: [
      ...START_OPTIONS,
      { flags: "--only <task>", help: "run this task and what it needs; may be repeated", kind: "list" },
      {
        flags: "--reuse [run]",
        help: "keep the unchanged successes of that run (default: this team's latest)",
      },
    ],
    scope: "folder",
    startsCommands: true,
    load: () => import("../commands/run.js"),
  },
  {
    usage: "demo",
    summary: "See a pane get lost, and its work finish anyway",
    examples: ["demo"],
    load: () => import("../commands/demo.js"),
  },
  {
    usage: "exec <command...>",
    summary: "Run shell commands side by side, with no team file",
    examples: ['exec "npm test" "npm run lint"'],
    options: START_OPTIONS,
    strayOption: "If it is part of a command, put all of that command in quotes.",
    scope: "folder",
    startsCommands: true,
    load: () => import("../commands/exec.js"),
  },
  {
    usage: "dispatch",
    summary: "Give one prompt to the first agent that can serve it",
    examples: ["dispatch --agent codex,claude --prompt-file review.md --timeout 20m"],
    options: [
      {
        flags: "--agent <names>",
        help: "the agents to try in order, with commas; `host` is the calling agent",
      },
      { flags: "--prompt-file <file>", help: "the prompt" },
      { flags: "--team <file>", help: "a team file whose `agents` and `approvals` apply" },
      { flags: "--cwd <dir>", help: "where the agent works" },
      { flags: "--role <role>", help: "the agent's own named role" },
      { flags: "--max-turns <n>", help: "passed on where the agent supports it", kind: "count" },
      { flags: "--timeout <duration>", help: "for each agent, as in 90s or 20m" },
    ],
    scope: "folder",
    load: () => import("../commands/dispatch.js"),
  },
  {
    usage: "resume",
    summary: "Carry on a run whose runner has died",
    examples: ["resume", "resume --run nightly --detach"],
    options: [surface, detach, output, unattended],
    scope: "run",
    load: () => import("../commands/resume.js"),
  },
  {
    usage: "retry <task...>",
    summary: "Run tasks again, with their skipped dependants",
    examples: ["retry test lint", "retry build --force --dependants"],
    options: [
      { flags: "--force", help: "stop a live attempt first, or repeat a success" },
      dependants,
      surface,
      detach,
      output,
      unattended,
    ],
    scope: "run",
    load: () => import("../commands/retry.js"),
  },
  {
    usage: "budget [task]",
    summary: "Show or change a budget, and go on with what it stopped",
    examples: ["budget", "budget --cost 40", "budget fix --tokens 2M"],
    options: [
      { flags: "--cost <dollars>", help: "the new limit on all that is spent, or none" },
      { flags: "--tokens <n>", help: "the new limit on all tokens of input and output, or none" },
      surface,
      detach,
      output,
    ],
    scope: "run",
    load: () => import("../commands/budget.js"),
  },
  {
    usage: "cancel [task]",
    summary: "Stop one task, or the whole run",
    examples: ["cancel", "cancel test"],
    scope: "run",
    prefersLive: true,
    load: () => import("../commands/cancel.js"),
  },
  {
    usage: "unlock",
    summary: "Use panes again after a lockout",
    examples: ["unlock"],
    scope: "run",
    prefersLive: true,
    load: () => import("../commands/unlock.js"),
  },
];

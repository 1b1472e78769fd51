import type { CommandSpec } from "../command-spec.js";

export const HOUSEKEEPING_COMMANDS: CommandSpec[] = [
  {
    usage: "doctor",
    summary: "Check this machine, and list leftovers",
    examples: ["doctor"],
    scope: "folder",
    load: () => import("../commands/doctor.js"),
  },
  {
    usage: "gc",
    summary: "Remove old runs, merged worktrees and leftovers",
    examples: ["gc --dry-run", "gc --older-than 30d --keep 10"],
    options: [
      {
        flags: "--older-than <duration>",
        help: "only runs that ended this long ago (default: 7d, or 0 with --keep)",
      },
      { flags: "--keep <n>", help: "keep this many of the latest runs" },
      { flags: "--dry-run", help: "say what would be removed, and remove nothing" },
    ],
    scope: "folder",
    load: () => import("../commands/gc.js"),
  },
  {
    usage: "completion <shell>",
    summary: "Print the completion script for bash, zsh or fish",
    examples: ["completion fish > ~/.config/fish/completions/paneward.fish"],
    options: [{ flags: "--line <text>", help: "print what could end this command line; the scripts use it" }],
    load: () => import("../commands/completion.js"),
  },
];

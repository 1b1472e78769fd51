import type { CommandSpec } from "../command-spec.js";

export const TEAM_FILE_COMMANDS: CommandSpec[] = [
  {
    usage: "init [file]",
    summary: "Write a team file that fits this project",
    examples: ["init", "init release.yaml"],
    load: () => import("../commands/init.js"),
  },
  {
    usage: "validate [file]",
    summary: "List a team file's problems, or print its graph",
    examples: ["validate", "validate release.yaml --json"],
    load: () => import("../commands/validate.js"),
  },
];

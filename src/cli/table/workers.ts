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
];

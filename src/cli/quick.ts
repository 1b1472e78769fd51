import type { Environment } from "../core/team.js";
import { runToExit } from "./run-to-exit.js";

// Built as quick.bundle.cjs, which has only the commands that workers call all the time, and no parser.

const COMMANDS = {
  hook: () => import("./commands/hook.js"),
  note: () => import("./commands/note.js"),
  done: () => import("./commands/done.js"),
};

export function runCommand(words: string[]): void {
  const [name, ...args] = words;
  const env = { ...process.env } as Environment;
  runToExit(words, async () =>
    (await COMMANDS[name as keyof typeof COMMANDS]()).default({ args, options: {}, cwd: ".", env }),
  );
}

import { usageError } from "../../core/errors.js";
import { harmlessLine } from "../../core/plain-text.js";
import { quoteCommand } from "../../core/quote.js";
import { EXIT, type Invocation, say } from "../invocation.js";
import { type StartFlags, startAndFollow } from "./run.js";

const MOST_WORDS = 3;
const LONGEST_ID = 32;
const ONE_EACH = "exec takes each argument for a command of its own.";

/** `CI=1 ./scripts/Build.sh --fast web` gives `build.sh-web`. */
function idFor(command: string): string {
  const words = command
    .trim()
    .split(/\s+/)
    .filter((word) => !/^(-|\w+=)/.test(word))
    .map((word) => word.replace(/^.*\/(?=.)/, ""));
  const parts = words.flatMap((word) => word.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{N}._:-]*/u) ?? []);
  return [...parts.slice(0, MOST_WORDS).join("-")].slice(0, LONGEST_ID).join("") || "command";
}

function tasksFor(commands: string[]): Record<string, string> {
  const tasks = new Map<string, string>();
  for (const command of commands) {
    const plain = idFor(command);
    let id = plain;
    for (let number = 2; tasks.has(id); number++) id = `${plain}-${number}`;
    tasks.set(id, command);
  }
  return Object.fromEntries(tasks);
}

export default async function exec(invocation: Invocation<StartFlags>): Promise<number> {
  const { args } = invocation;
  // `exec npm test` may be meant as one command, and `exec make pytest` as two.
  const asOne = args.length > 1 && !args.some((word) => /\s/.test(word)) ? args.join(" ") : null;
  const flag = args.find((word) => word.startsWith("-"));
  if (flag !== undefined) {
    const remedy = quoteCommand(["paneward", "exec", asOne ?? "COMMAND WITH ITS ARGUMENTS"]);
    throw usageError("bad_usage", `"${flag}" is not a command. ${ONE_EACH}`, remedy);
  }
  const exitCode = await startAndFollow(invocation, { team: { tasks: tasksFor(args) } });
  if (exitCode === EXIT.failed && asOne)
    say(
      invocation,
      "",
      `${ONE_EACH} If you meant one:`,
      harmlessLine(`  ${quoteCommand(["paneward", "exec", asOne])}`),
    );
  return exitCode;
}

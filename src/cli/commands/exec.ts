import type { Invocation } from "../invocation.js";
import { type StartFlags, startAndFollow } from "./run.js";

const MOST_WORDS = 3;
const LONGEST_ID = 32;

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

export default function exec(invocation: Invocation<StartFlags>): Promise<number> {
  return startAndFollow(invocation, { team: { tasks: tasksFor(invocation.args) } });
}

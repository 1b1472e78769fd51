import { codeOf } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import type { Spares } from "../os/spares.js";
import type { CommandSpec } from "./command-spec.js";
import { defuse, defuseJson, isOnActions } from "./output/workflow-commands.js";

export const EXIT = { success: 0, failed: 1, needsPerson: 2, usage: 3, cancelled: 130 } as const;

export interface CommonOptions {
  json?: boolean;
  run?: string;
  stateDir?: string;
}

/**
 * One use of a command. Each file in commands/ exports a function that takes an invocation and returns the exit code.
 */
export interface Invocation<Options = object> {
  args: string[];
  /** How many of `args` came after `--`. */
  afterDashes?: number;
  options: Options & CommonOptions;
  cwd: string;
  env: Environment;
  spares?: Spares | undefined;
  /** The specs of all commands. Absent for a quick command, which skips the parser. */
  commands?: CommandSpec[];
}

export type CommandModule = { default(invocation: Invocation<never>): Promise<number> | number };

/** Workers' words are in most of what is printed, and a CI runner must not take them for its commands. */
const forReader = (text: string, change = defuse): string => (isOnActions(process.env) ? change(text) : text);

/** Writes lines for a person. With `--json` they go to stderr, which leaves stdout to the document. */
export function say({ options }: Invocation, ...lines: string[]): void {
  if (lines.length > 0)
    (options.json ? process.stderr : process.stdout).write(`${forReader(lines.join("\n"))}\n`);
}

export function warn(line: string): void {
  process.stderr.write(`${forReader(line)}\n`);
}

export function printJson(document: unknown): void {
  process.stdout.write(`${forReader(JSON.stringify(document, null, 2), defuseJson)}\n`);
}

/** Gives a command's outcome: the document with `--json`, else the lines. */
export function report(invocation: Invocation, document: unknown, ...lines: string[]): number {
  if (invocation.options.json) printJson(document);
  else say(invocation, ...lines);
  return EXIT.success;
}

/** Writes to stdout no faster than the reader reads. Exits the process if the reader has closed the pipe. */
export async function pour(bytes: Uint8Array | string): Promise<void> {
  const error = await new Promise((resolve) => process.stdout.write(bytes, resolve));
  if (codeOf(error) === "EPIPE") process.exit(EXIT.success);
}

import { isUtf8 } from "node:buffer";
import { usageError } from "../core/errors.js";
import { harmlessLine } from "../core/plain-text.js";
import type { Environment } from "../core/team.js";
import { systemTable } from "../os/identity.js";

// Node turns each byte that is not UTF-8 into U+FFFD, and a command would then be run with other text.

const mayBeChanged = (text: string): boolean => text.includes("\ufffd");

export function requireExactArguments(args: string[]): void {
  const changed = args.find(mayBeChanged);
  if (changed === undefined || isUtf8(systemTable().commandLine(process.pid))) return;
  throw usageError(
    "bad_encoding",
    `The argument "${harmlessLine(changed)}" is not UTF-8, and cannot be passed on unchanged.`,
    "Put the command in a script, and name that script.",
  );
}

/** The names of the variables that were not valid UTF-8, and so cannot be passed on unchanged. */
export function changedVariables(env: Environment): string[] {
  const isIntact = (name: string): boolean => systemTable().carries(process.pid, `${name}=${env[name]}\0`);
  return Object.keys(env).filter((name) => mayBeChanged(env[name] ?? "") && !isIntact(name));
}

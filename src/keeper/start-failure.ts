import { existsSync } from "node:fs";
import { codeOf, messageOf, type Problem } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { findProgram } from "../os/find-program.js";
import type { WorkerSpec } from "./protocol.js";

// Why a worker could not start, or a shell could not start its program. An empty remedy stands for a retry.

type Command = Pick<WorkerSpec, "argv" | "cwd">;

const limit = (message: string): Problem => ({ code: "system_limit", message, remedy: "" });

const NO_PROCESSES = limit(
  "The system allows no more processes. Lower the team's concurrency, or raise the limit (ulimit -u).",
);
const LIMITS: Record<string, Problem> = {
  EAGAIN: NO_PROCESSES,
  EMFILE: limit(
    "The system allows no more open files. Lower the team's concurrency, or raise the limit (ulimit -n).",
  ),
  E2BIG: limit(
    "The command and its variables are longer than the system allows. Put the long text in a file.",
  ),
};
const NO_TERMINALS = limit(
  "The system allows no more terminals. Lower the team's concurrency, or raise the limit (sysctl kernel.pty.max, or kern.tty.ptmx_max on macOS).",
);

export function whyUnstartable({ argv: [program = ""], cwd }: Command, env: Environment): Problem | null {
  if (!existsSync(cwd))
    return { code: "cwd_missing", message: `The folder ${cwd} does not exist.`, remedy: "" };
  if (findProgram(program, cwd, env.PATH)) return null;
  const where = program.includes("/") ? "is missing or not executable" : "was not found on PATH";
  return { code: "program_missing", message: `The program "${program}" ${where}.`, remedy: "" };
}

export function whyNotStarted(error: unknown, spec: Command, env: Environment): Problem {
  const code = codeOf(error) ?? "start_failed";
  const known =
    (error as NodeJS.ErrnoException).path === "/dev/ptmx" && /^E(NOSPC|NXIO)$/.test(code)
      ? NO_TERMINALS
      : LIMITS[code];
  return known ?? whyUnstartable(spec, env) ?? { code, message: messageOf(error), remedy: "" };
}

/** Recognises a shell that could not start a program. Such a shell only exits, and its last line says why. */
export function whyShellFailed(exitCode: number | null, lastLine: string): Problem | null {
  if (/: (Cannot fork|fork( failed)?: (retry: )?Resource temporarily unavailable)$/i.test(lastLine))
    return NO_PROCESSES;
  const program = exitCode === 127 && /([^\s:]+): (?:command )?not found$/.exec(lastLine)?.[1];
  return program
    ? { code: "program_missing", message: `The program "${program}" was not found.`, remedy: "" }
    : null;
}

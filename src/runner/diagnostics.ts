import { join } from "node:path";
import type { Logger, pino } from "pino";
import { messageOf } from "../core/errors.js";
import type { Environment } from "../core/team.js";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH/i;
const SHORTEST_SECRET = 6;

/** Replaces the value of every variable whose name suggests a secret. */
function redact(text: string, envs: Environment[]): string {
  const secrets = envs
    .flatMap(Object.entries)
    .filter(([name, value]) => SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET);
  return secrets.reduce((clean, [name, value]) => clean.replaceAll(value, `[${name}]`), text);
}

/** The runner's own log of what went wrong without changing the run. pino is loaded with the first line. */
export function createDiagnostics(
  runDir: string,
  envs: () => Environment[],
): (message: string, error: unknown) => void {
  let logger: Logger | undefined;
  return (message, error) => {
    const detail = (error instanceof Error && error.stack) || messageOf(error);
    try {
      if (!logger) {
        const create = require("pino") as typeof pino;
        const file = create.destination({ dest: join(runDir, "diagnostics.log"), sync: true, mode: 0o600 });
        logger = create(
          { base: { pid: process.pid } },
          file.on("error", () => {}),
        );
      }
      logger.warn({ error: redact(detail, envs()) }, message);
    } catch {
      // There is nowhere left to say that the diagnostics cannot be written.
    }
  };
}

/**
 * Logs uncaught errors, for a runner that has a process to itself. A job provider's module shares that process. A
 * rejected promise that the module leaves unhandled must not kill the runner, which would put every unanswered job
 * start in doubt.
 */
export function logStrayErrors(warn: (message: string, error: unknown) => void, hasProviders: boolean): void {
  process.on("uncaughtExceptionMonitor", (error) => warn("The runner died of an uncaught error.", error));
  if (hasProviders) process.on("unhandledRejection", (error) => warn("A promise was left rejected.", error));
}

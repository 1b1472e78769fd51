import { messageOf } from "../core/errors.js";
import { commandFor, quoteCommand } from "../core/quote.js";
import type { Environment } from "../core/team.js";
import { findStateFolder, type Whereabouts } from "../journal/state-folder.js";
import { withDeadline } from "../os/timer.js";
import { detectMultiplexer } from "../surface/detect.js";
import type { Leftover } from "../surface/kind.js";
import { DRIVERS, SURFACES, type SurfaceName } from "../surface/registry.js";
import { type Check, check } from "./check.js";
import { checkPrograms } from "./programs.js";
import { halfRuns, staleSocketFolder, stateFoldersIn, surveyRuns } from "./survey.js";

const SERVER_DEADLINE_MS = 5000;

export interface Diagnosis {
  ok: boolean;
  /** What `surface: auto` gives here. */
  surface: { name: SurfaceName | "headless"; reason: string };
  checks: Check[];
  leftovers: Leftover[];
}

function* leftoversIn(stateDir: string, flags: string): Generator<Leftover> {
  const gc = `paneward gc${flags}`;
  for (const run of surveyRuns(stateDir)) {
    const { runId } = run;
    if (run.standing === "unreadable")
      yield { kind: "unreadable-run", detail: run.error.message, remedy: run.error.remedy };
    if (run.standing === "interrupted") {
      const remedy = commandFor(run, "resume");
      yield { kind: "interrupted-run", detail: `Run ${runId} is interrupted.`, remedy };
    }
    const sockets = staleSocketFolder(run);
    if (sockets) yield { kind: "socket-folder", detail: `Run ${runId} has left ${sockets}.`, remedy: gc };
  }
  for (const path of halfRuns(stateDir, Date.now()))
    yield { kind: "half-run", detail: `${path} is part of a run.`, remedy: gc };
}

/**
 * Examines the server of each kind of multiplexer, since any may hold leftovers. A failure counts as a fault only for
 * the caller's own multiplexer, whose variables can outlive its server.
 */
async function askServers(
  inside: SurfaceName | null,
  env: Environment,
): Promise<{ fault: string | null; left: Leftover[] }> {
  let fault: string | null = null;
  const left: Leftover[] = [];
  for (const { name } of SURFACES) {
    const { driver } = await DRIVERS[name]();
    const isInside = name === inside;
    try {
      left.push(
        ...(await withDeadline(name, SERVER_DEADLINE_MS, (signal) =>
          driver.examine(env, { isInside, signal }),
        )),
      );
    } catch (error) {
      if (isInside) fault = messageOf(error);
    }
  }
  return { fault, left };
}

/** Looks at what a run would need here, and at what earlier runs have left. It changes nothing. */
export async function diagnose(where: Whereabouts): Promise<Diagnosis> {
  const { kind, reason } = detectMultiplexer(where.env, process.pid);
  const checks = await checkPrograms(where);
  const { fault, left } = await askServers(kind, where.env);
  if (fault !== null) {
    const remedy = `Until you are in a live ${kind}, tasks run headless.`;
    checks.push(check(`${kind} server`, "warn", `does not answer: ${fault}`, remedy));
  }
  const stateDir = findStateFolder(where);
  const flags = where.stateDir ? ` ${quoteCommand(["--state-dir", stateDir])}` : "";
  return {
    ok: checks.every(({ status }) => status !== "fail"),
    surface: { name: kind ?? "headless", reason },
    checks,
    leftovers: [...stateFoldersIn(stateDir).flatMap((folder) => [...leftoversIn(folder, flags)]), ...left],
  };
}

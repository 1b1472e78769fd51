import { existsSync } from "node:fs";
import { messageOf } from "../core/errors.js";
import { commandFor, quoteCommand } from "../core/quote.js";
import type { Environment } from "../core/team.js";
import { findStateFolder, type Whereabouts } from "../journal/state-folder.js";
import { withDeadline } from "../os/timer.js";
import { detectMultiplexer } from "../surface/detect.js";
import { type LeftoverTab, listLeftoverTabs } from "../surface/herdr/leftover-tabs.js";
import { herdrSocketPath } from "../surface/herdr/socket-path.js";
import { tmuxCallerOf } from "../surface/tmux/caller.js";
import { runTmux } from "../surface/tmux/client.js";
import { type Check, check } from "./check.js";
import { checkPrograms } from "./programs.js";
import { halfRuns, staleSocketFolder, stateFoldersIn, surveyRuns } from "./survey.js";

const SERVER_DEADLINE_MS = 5000;

export interface Leftover {
  kind: "interrupted-run" | "unreadable-run" | "socket-folder" | "half-run" | "herdr-tab";
  detail: string;
  remedy: string;
}

export interface Diagnosis {
  ok: boolean;
  /** What `surface: auto` gives here. */
  surface: { name: "tmux" | "herdr" | "headless"; reason: string };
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

function tabLeftover({ tabId, runId, closeCommand }: LeftoverTab): Leftover {
  const detail = `herdr's tab ${tabId} was run ${runId}'s, and has been restored as shells.`;
  return { kind: "herdr-tab", detail, remedy: closeCommand };
}

/** Asks the caller's multiplexer, since its variables outlive it. A herdr is also asked from outside. */
async function askServers(
  inside: "tmux" | "herdr" | null,
  env: Environment,
): Promise<{ fault: string | null; tabs: LeftoverTab[] }> {
  let fault: string | null = null;
  const ask = <T>(name: string, call: (signal: AbortSignal) => Promise<T>): Promise<T | null> =>
    withDeadline(name, SERVER_DEADLINE_MS, call).catch((error) => {
      if (name === inside) fault = messageOf(error);
      return null;
    });
  const socket = tmuxCallerOf(env)?.socket ?? null;
  if (inside === "tmux") await ask("tmux", (signal) => runTmux(socket, [["list-sessions"]], env, signal));
  const hasHerdr = inside === "herdr" || existsSync(herdrSocketPath(env));
  const tabs = hasHerdr ? await ask("herdr", (signal) => listLeftoverTabs(env, { signal })) : null;
  return { fault, tabs: tabs ?? [] };
}

/** Looks at what a run would need here, and at what earlier runs have left. It changes nothing. */
export async function diagnose(where: Whereabouts): Promise<Diagnosis> {
  const { kind, reason } = detectMultiplexer(where.env, process.pid);
  const checks = await checkPrograms(where);
  const { fault, tabs } = await askServers(kind, where.env);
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
    leftovers: [
      ...stateFoldersIn(stateDir).flatMap((folder) => [...leftoversIn(folder, flags)]),
      ...tabs.map(tabLeftover),
    ],
  };
}

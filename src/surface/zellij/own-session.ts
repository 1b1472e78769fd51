import { randomBytes } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { quoteCommand } from "../../core/quote.js";
import type { Environment } from "../../core/team.js";
import { signalQuietly } from "../../os/identity.js";
import type { PaneRequest } from "../provider.js";
import { socketRoot } from "./caller.js";
import { paneName, runName } from "./names.js";
import { failureOf, runProgram } from "./program.js";
import { findSession, type Session, serversOf } from "./session.js";
import { tabLayout, USUAL_BARS } from "./tab-layout.js";
import { findView } from "./view-process.js";

const POLL_MS = 20;
const LONGEST_SOCKET_PATH = 103;
/** Nothing is saved for a resurrection, and no greeting covers the panes or keeps the session alive. */
const SETTINGS = ["session_serialization false", "show_startup_tips false", "show_release_notes false"];

/** Unique, because attaching to a name that Zellij remembers would resurrect that session. */
export function newSessionName(runId: string, env: Environment): string {
  const suffix = `-${randomBytes(2).toString("hex")}`;
  const room = LONGEST_SOCKET_PATH - Buffer.byteLength(`${socketRoot(env)}/contract_version_1/${suffix}`);
  return runName(runId).slice(0, Math.max(1, room)) + suffix;
}

export function attachCommandFor({ name }: Session, env: Environment): string {
  const place = env.ZELLIJ_SOCKET_DIR ? ["env", `ZELLIJ_SOCKET_DIR=${socketRoot(env)}`] : [];
  return quoteCommand([...place, "zellij", "attach", name]);
}

/** For a caller outside Zellij: starts a detached session whose only pane runs the view. */
export async function startSession(
  name: string,
  { argv, label }: PaneRequest,
  env: Environment,
  signal: AbortSignal,
): Promise<Session> {
  const layout = [tabLayout(paneName(label), USUAL_BARS), ...SETTINGS].join("\n");
  const start = ["--layout-string", layout, "attach", "--create-background", name, "--close-on-exit"];
  const printed = await runProgram(["zellij", ...start, "--", ...argv], env, signal);
  if (printed.exitCode !== 0) throw failureOf(printed);
  // A server that is called before it has set its session up crashes.
  while (!findView(argv)) await pause(POLL_MS, undefined, { signal });
  return findSession(name, env, signal);
}

/** Ends a session whose start has failed. It may be in no state to answer. */
export function abandonSession(name: string, env: Environment): void {
  for (const { pid, firstName } of serversOf(env)) if (firstName === name) signalQuietly(pid, "SIGKILL");
}

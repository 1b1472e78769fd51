import { quoteCommand } from "../../core/quote.js";
import type { Environment } from "../../core/team.js";
import type { Leftover, SurfaceDriver } from "../kind.js";
import { callersSessionName } from "./caller.js";
import { Client } from "./client.js";
import { RUN_PREFIX } from "./names.js";
import { checkClientVersion, INSTALL_ZELLIJ, OLDEST } from "./program.js";
import { createZellijProvider } from "./provider.js";
import { restoredAmong } from "./restored.js";
import { findSession, serversOf } from "./session.js";
import { runsPrograms } from "./view-process.js";

/** A run ends the session that it started, unless its last pane goes while it has no runner. */
function emptySessions(env: Environment): Leftover[] {
  return serversOf(env)
    .filter(({ pid, firstName }) => firstName.startsWith(RUN_PREFIX) && !runsPrograms(pid))
    .map(({ firstName }) => ({
      kind: "zellij-session",
      detail: `The Zellij session ${firstName} was a run's, and has no panes left.`,
      remedy: quoteCommand(["zellij", "kill-session", firstName]),
    }));
}

async function restoredIn(name: string, env: Environment, signal: AbortSignal): Promise<Leftover[]> {
  await checkClientVersion(env, signal);
  const client = new Client(await findSession(name, env, signal), env);
  return restoredAmong(await client.panes(signal)).map((id) => ({
    kind: "zellij-pane",
    detail: `Zellij has resurrected pane ${id}, which was a run's. It shows no task.`,
    remedy: `zellij action close-pane --pane-id ${id}`,
  }));
}

export const driver: SurfaceDriver = {
  createProvider: createZellijProvider,
  program: { oldest: OLDEST, remedy: INSTALL_ZELLIJ },
  async examine(env, { isInside, signal }) {
    const name = isInside ? callersSessionName(env) : null;
    return [...emptySessions(env), ...(name === null ? [] : await restoredIn(name, env, signal))];
  },
};

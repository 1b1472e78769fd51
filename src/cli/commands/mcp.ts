import { createRequire } from "node:module";
import { serveHookLines } from "../../agents/hook-lines.js";
import { ATTEMPT_DIR_VARIABLE, readPlan } from "../../agents/plan.js";
import { hasQuickHooks } from "../../agents/quick-hook.js";
import { AGENTS } from "../../agents/registry.js";
import { workerAddress } from "../../broker/client.js";
import { createHookApi } from "../../broker/hook-api.js";
import { messageOf } from "../../core/errors.js";
import type * as Server from "../../mcp/server.js";
import { ownProgram } from "../../os/own-programs.js";

import { EXIT, type Invocation, warn } from "../invocation.js";
import { tellOfNoRunner } from "../own-worker.js";

/**
 * An agent may call its model again and again with no hook in between, as Codex does when it polls a command. This
 * process lives as long as the agent does, so it can see to the budget then, also while there is no runner.
 */
async function watchSpending({ env }: Invocation, signal: AbortSignal): Promise<void> {
  const attemptDir = env[ATTEMPT_DIR_VARIABLE];
  const plan = attemptDir ? readPlan(attemptDir) : null;
  if (!attemptDir || !plan?.hasBudget) return;
  const { Spending } = await import("../../agents/spending.js");
  await (await Spending.of({ api: createHookApi(workerAddress(env)), attemptDir, plan, env }))?.watch(signal);
}

/** The same long life lets it answer hooks, which then need no start of Node. */
async function serveHooks({ env }: Invocation): Promise<void> {
  const attemptDir = env[ATTEMPT_DIR_VARIABLE];
  const plan = attemptDir ? readPlan(attemptDir) : null;
  if (!plan || plan.adapter === "command" || AGENTS[plan.adapter].answersOwnHooks) return;
  if (hasQuickHooks(plan)) await serveHookLines(env);
}

export default async function mcp(invocation: Invocation): Promise<number> {
  const over = new AbortController();
  const onError = (error: unknown): unknown => over.signal.aborted || warn(messageOf(error));
  serveHooks(invocation).catch(onError);
  // The MCP SDK is a quarter of all the code, which every other command would have to read at its start.
  const [, bundle] = ownProgram("mcp.cjs", invocation.env);
  const { serveMcp } = createRequire(import.meta.url)(bundle) as typeof Server;
  watchSpending(invocation, over.signal).catch(onError);
  try {
    await serveMcp(workerAddress(invocation.env), invocation.cwd, () => tellOfNoRunner(invocation));
  } finally {
    over.abort();
  }
  return EXIT.success;
}

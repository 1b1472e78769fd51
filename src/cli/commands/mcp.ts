import { setImmediate as nextTurn } from "node:timers/promises";
import { serveHookLines } from "../../agents/hook-lines.js";
import { ATTEMPT_DIR_VARIABLE, type Plan, readPlan } from "../../agents/plan.js";
import { hasQuickHooks } from "../../agents/quick-hook.js";
import { AGENTS } from "../../agents/registry.js";
import { workerAddress } from "../../broker/client.js";
import { createHookApi } from "../../broker/hook-api.js";
import { messageOf } from "../../core/errors.js";
import type * as Server from "../../mcp/server.js";
import { requireCompiled } from "../../os/compiled.js";
import { ownProgram } from "../../os/own-programs.js";
import { joinParentsGroup } from "../../os/process-group.js";

import { EXIT, type Invocation, warn } from "../invocation.js";
import { tellOfNoRunner } from "../own-worker.js";

/**
 * Enforces the budget between hooks. An agent may call its model again and again with no hook in between, as Codex does
 * when it polls a command. The MCP server lives as long as the agent, so it can watch the spending during such calls,
 * even while there is no runner.
 */
async function watchSpending({ env }: Invocation, plan: Plan, signal: AbortSignal): Promise<void> {
  const { Spending } = await import("../../agents/spending.js");
  const attemptDir = env[ATTEMPT_DIR_VARIABLE] ?? "";
  await (await Spending.of({ api: createHookApi(workerAddress(env)), attemptDir, plan, env }))?.watch(signal);
}

/** What this process does for a built-in agent, beside serving its tools. */
async function attendAgent(invocation: Invocation, signal: AbortSignal): Promise<void> {
  const attemptDir = invocation.env[ATTEMPT_DIR_VARIABLE];
  const plan = attemptDir ? readPlan(attemptDir) : null;
  if (!plan || plan.adapter === "command") return;
  const { answersOwnHooks, awaitsServerGroup } = AGENTS[plan.adapter];
  const duties: Promise<void>[] = [];
  if (plan.hasBudget) duties.push(watchSpending(invocation, plan, signal));
  if (hasQuickHooks(plan) && !answersOwnHooks) duties.push(serveHookLines(invocation.env));
  // In a pane, the agent's group gets the signals of the keyboard.
  if (awaitsServerGroup && !plan.interactive) duties.push(nextTurn().then(joinParentsGroup));
  await Promise.all(duties);
}

export default async function mcp(invocation: Invocation): Promise<number> {
  const over = new AbortController();
  attendAgent(invocation, over.signal).catch((error) => over.signal.aborted || warn(messageOf(error)));
  try {
    // The MCP SDK is a quarter of all the code, which every other command would have to read at its start.
    const { serveMcp } = requireCompiled(ownProgram("mcp.cjs", invocation.env)[1]) as typeof Server;
    await serveMcp(workerAddress(invocation.env), invocation.cwd, () => tellOfNoRunner(invocation));
  } finally {
    over.abort();
  }
  return EXIT.success;
}

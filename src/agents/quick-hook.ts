// Most hooks are answered at once, which a process that lasts can do. A hook that waits needs a process of its own:
// the agent ends that process to withdraw the hook, and the run takes its end as the end of the wait.

import { ask, workerAddress } from "../broker/client.js";
import { type CallToHold, submitCall } from "../broker/hold-call.js";
import { createHookApi } from "../broker/hook-api.js";
import type { HoldOutcome, HookApi } from "../broker/worker-api.js";
import type { Environment } from "../core/team.js";
import { parseObject } from "../wire/lines.js";
import { runHook } from "./hook.js";
import { textAt } from "./json.js";
import type { Plan } from "./plan.js";

/** The end of a turn is not among these. It may wait for children, and it reads the hook's own environment. */
const QUICK_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PermissionRequest",
  "PostToolUse",
  "PostToolUseFailure",
];

/** A hook that finds a budget spent has to hold the agent back for as long as the agent lives. */
export function hasQuickHooks(plan: Plan): boolean {
  return !plan.hasBudget;
}

/** A call that would wait, or that fails, aborts `handover` and throws. */
function quickApi(env: Environment, handover: AbortController, signal: AbortSignal): HookApi {
  const address = workerAddress(env);
  const options = { signal, onWait: () => handover.abort() };
  const handOver = (): never => {
    handover.abort();
    throw handover.signal.reason;
  };
  const decide = async (call: CallToHold): Promise<HoldOutcome | null> => {
    const reply = await submitCall(address, { ...call, ifDecided: true }, options);
    if (reply.status === "unopposed") return null;
    if (!("id" in reply) || reply.status === "pending") return handOver();
    return ask(address, "await-call", reply, options);
  };
  return {
    ...createHookApi(address),
    inbox: async () => (await ask(address, "inbox", {}, options)).messages,
    hold: async (request) => (await decide(request).catch(handOver)) ?? handOver(),
    screen: (request) => decide({ ...request, unasked: true }).catch(handOver),
    askInDialog: handOver,
  };
}

/**
 * Gives the hook's stdout, or null where the hook has to be run again in a process of its own. `withdrawn` says that
 * the agent no longer waits for it.
 */
export async function runQuickHook(
  stdin: string,
  env: Environment,
  withdrawn?: AbortSignal,
): Promise<string | null> {
  if (!QUICK_EVENTS.includes(textAt(parseObject(stdin), "hook_event_name") ?? "")) return null;
  const handover = new AbortController();
  const signal = AbortSignal.any([handover.signal, ...(withdrawn ? [withdrawn] : [])]);
  try {
    const output = await runHook(stdin, quickApi(env, handover, signal), env);
    return handover.signal.aborted ? null : output;
  } catch {
    // The process of its own meets the same error, and reports it as the agent expects.
    return null;
  }
}

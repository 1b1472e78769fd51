import type { AgentFailure } from "../core/agent-signals.js";
import { PanewardError } from "../core/errors.js";
import type { Adapter } from "./adapter.js";
import { withoutMarkers } from "./caller.js";
import { checkInstalled, runPreflight } from "./check.js";
import { failure } from "./classify.js";
import { commandLauncher } from "./command/launcher.js";
import { concludeBuiltIn, concludeCommand } from "./conclude.js";
import type { AgentAttempt, AgentHost } from "./host.js";
import { launchAgent } from "./launch.js";
import { createMemo } from "./memo.js";
import { observeAgent } from "./observe.js";
import { Pricing } from "./prices/pricing.js";
import { AGENTS } from "./registry.js";
import { sharedPreflight } from "./shared-preflight.js";

async function probe(adapter: Adapter | null, attempt: AgentAttempt): Promise<AgentFailure | null> {
  try {
    await adapter?.probe?.(withoutMarkers(attempt));
    return null;
  } catch (error) {
    if (!(error instanceof PanewardError)) throw error;
    return failure(error.message, error.code === "not_installed" ? "not_installed" : "preflight_failed");
  }
}

async function loadAdapters(): Promise<Map<string, Adapter>> {
  const loading = Object.entries(AGENTS).map(
    async ([name, { loadAdapter }]) => [name, (await loadAdapter()).createAdapter()] as const,
  );
  return new Map(await Promise.all(loading));
}

/**
 * Loads every adapter at once, since the install may have gone by the time that one is needed. With `preflightFolder`,
 * the outcomes of preflights are shared with other runs.
 */
export async function createAgentHost(
  preflightFolder: string | null = null,
  pricing: Pricing = new Pricing(),
): Promise<AgentHost> {
  const adapters = await loadAdapters();
  const builtIn = ({ definition }: AgentAttempt): Adapter | null => adapters.get(definition.adapter) ?? null;
  const preflights = createMemo<AgentFailure | null>();
  const preflight = (attempt: AgentAttempt, sinceMs?: number): Promise<AgentFailure | null> =>
    preflightFolder !== null && sinceMs === undefined
      ? sharedPreflight(attempt, preflightFolder)
      : runPreflight(attempt);
  return {
    check: async (attempt, sinceMs) =>
      checkInstalled(attempt) ??
      (await preflights([attempt.name, attempt.definition], () => preflight(attempt, sinceMs), sinceMs)) ??
      probe(builtIn(attempt), attempt),
    launch: (attempt) => launchAgent(builtIn(attempt) ?? commandLauncher, attempt),
    observe(attempt, _progress, report, signal) {
      const adapter = builtIn(attempt);
      if (adapter) observeAgent(adapter, attempt, pricing, report, signal);
    },
    async conclude(attempt, progress, exit) {
      const adapter = builtIn(attempt);
      return adapter
        ? concludeBuiltIn(adapter, attempt, pricing, progress, exit)
        : concludeCommand(attempt, exit);
    },
  };
}

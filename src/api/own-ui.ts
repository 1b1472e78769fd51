import { refusal } from "../core/errors.js";
import { commandFor } from "../core/quote.js";
import { accountOf, requireTask } from "../core/select.js";
import type { Task } from "../core/state.js";
import type { BuiltInAgent } from "../core/team.js";
import type { RunStore } from "../journal/store.js";

/** The built-in agent that serves a task, if one does. */
export function builtInAgentOf({ state, setup }: RunStore, task: Task): BuiltInAgent | null {
  const adapter = setup.team.agents[accountOf(state, task) ?? ""]?.adapter;
  return adapter === undefined || adapter === "command" ? null : adapter;
}

export function requireOwnUi(store: RunStore, taskId: string): void {
  store.sync();
  const task = requireTask(store.state, taskId);
  if (task.plan.kind !== "agent" || builtInAgentOf(store, task)) return;
  const message = `The agent of ${taskId} has no UI that paneward can open.`;
  throw refusal("no_conversation", message, commandFor(store, "logs", taskId));
}

import { isIdle } from "../attendance.js";
import { commandFor } from "../quote.js";
import type { Attempt, RunState } from "../state.js";
import type { Waiting } from "./types.js";
import { forPerson } from "./waits.js";

/** What a live attempt's agent is waiting for. */
export function agentWaiting(state: RunState, attempt: Attempt): Waiting | null {
  const { agent, pane } = attempt;
  const where = pane ? ` It is in pane ${pane.id}.` : "";
  const attach = commandFor(state, "attach", attempt.taskId);
  const open = commandFor(state, "open", attempt.taskId);
  if (agent?.dialog) return forPerson("dialog", `${agent.dialog}${where}`, attach);
  if (agent?.error) return forPerson("person", `Its turn ended in an error: ${agent.error}${where}`, open);
  if (agent?.attended) {
    if (!isIdle(agent)) return null;
    return forPerson(
      "person",
      `${agent.turn?.wait?.reason ?? "It waits for your next prompt."}${where}`,
      open,
    );
  }
  if (agent?.interrupted || agent?.takenOver) {
    const what = agent.interrupted ? "A person interrupted its turn" : "A person has typed into it";
    return forPerson(
      "person",
      `${what}; it ends when they exit the agent or run paneward finish.${where}`,
      pane ? attach : open,
    );
  }
  const wait = agent?.turn?.wait;
  if (!wait) return null;
  const fallback = pane ? attach : commandFor(state, "cancel", attempt.taskId);
  return forPerson("person", `${wait.reason}${where}`, wait.remedy ?? fallback);
}

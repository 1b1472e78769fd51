// What Claude Code's Stop hook says will wake the agent again.

import type { Answer } from "../../core/agent-signals.js";
import { isoTime } from "../../core/format.js";
import type { Environment } from "../../core/team.js";
import { systemTable } from "../../os/identity.js";
import { excerpt } from "../excerpt.js";
import { listAt, numberAt, textAt } from "../json.js";

/** These kinds of background task end by themselves, so the agent counts as still at work while they run. */
const OWN_WORK = /agent|workflow|teammate/;

const QUOTED_CHARACTERS = 120;

const quoted = (text: string | null): string => `"${excerpt(text ?? "", QUOTED_CHARACTERS)}"`;

function describeWakeUp(cron: unknown): string {
  const atMs = numberAt(cron, "next_fire_at");
  const when = atMs === null ? `on the schedule ${textAt(cron, "schedule")}` : `at ${isoTime(atMs)}`;
  return `It waits for a wake-up ${when}, with the prompt ${quoted(textAt(cron, "prompt"))}.`;
}

function describeCommand(task: unknown): string {
  const command = quoted(textAt(task, "command") ?? textAt(task, "description"));
  return `It waits for the background command ${command} to end.`;
}

/**
 * A command that ends the agent's background commands. Claude Code reports no pids. It runs each command in a child
 * shell that leads a session and runs `eval`, so those shells are looked for.
 */
function killCommand(agentPid: number): string | null {
  const table = systemTable();
  const groups = table
    .all()
    .filter(({ pid, parent, session }) => parent === agentPid && session === pid)
    .filter(({ pid }) => / eval /.test(table.argv(pid).join(" ")))
    .map(({ pid }) => `-${pid}`);
  return groups.length > 0 ? `kill -s TERM -- ${groups.join(" ")}` : null;
}

export function hasWakeUp(stop: unknown): boolean {
  return listAt(stop, "session_crons").length > 0;
}

export function pendingOf(stop: unknown, env: Environment): Omit<Answer, "text"> {
  const tasks = listAt(stop, "background_tasks");
  const crons = listAt(stop, "session_crons");
  const backgroundTasks = tasks.length + crons.length;
  if (backgroundTasks === 0 || tasks.some((task) => OWN_WORK.test(textAt(task, "type") ?? "")))
    return { backgroundTasks, wait: null };
  const remedy = tasks.length > 0 ? killCommand(Number(env.CLAUDE_PID)) : null;
  const sentences = [
    "Claude Code has ended its turn.",
    ...tasks.map(describeCommand),
    ...crons.map(describeWakeUp),
    ...(remedy ? ["If that is a server, end it, and the agent goes on."] : []),
  ];
  return { backgroundTasks, wait: { reason: sentences.join(" "), remedy } };
}

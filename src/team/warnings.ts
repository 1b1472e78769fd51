import { basename } from "node:path";
import { harmlessLine } from "../core/plain-text.js";
import type { AgentDefinition, TaskSpec, Team } from "../core/team.js";
import { stagesOf } from "./graph.js";
import { placeOf } from "./mapping.js";

/** Something in a team that is allowed, and is probably not what was meant. */
export interface TeamWarning {
  code:
    | "shared_model"
    | "shared_args"
    | "work_left_out"
    | "changes_left_out"
    | "file_changed"
    | "rules_out_of_reach";
  message: string;
  remedy: string;
}

type Setting = "model" | "args";

/** Where a task's value of a setting was written, and the agents that may get it. */
interface Use {
  place: string;
  value: string;
  agents: string[];
}

function choiceOf({ work }: TaskSpec): { tiers: string[]; model: string | null; args: string[] } | null {
  return work.kind === "job" ? work.agent : work.kind === "agent" ? work : null;
}

/** The program that an agent runs. Two accounts of one agent give the same program. */
function programOf({ adapter, command }: AgentDefinition): string {
  if ((adapter !== "command" && adapter !== "acp") || command === null) return adapter;
  const words = typeof command === "string" ? command.trim().split(/\s+/) : command;
  return basename(words.find((word) => !/^\w+=/.test(word)) ?? "");
}

/**
 * For each place where the setting is written: the agents that get its value, through tiers, `defaults` and follow-ups.
 */
function agentsByPlace({ tasks, taskDefaults }: Team, setting: Setting): Map<string, Set<string>> {
  const reached = new Map<string, Set<string>>();
  if (!tasks.some((task) => choiceOf(task)?.[setting]?.length)) return reached;
  const stages = stagesOf(tasks);
  const uses = new Map<string, Use>();
  for (const task of tasks.toSorted((a, b) => (stages.get(a.id) ?? 0) - (stages.get(b.id) ?? 0))) {
    const choice = choiceOf(task);
    if (!choice || task.each?.size) continue;
    const { id, followUp } = task;
    const parent = followUp?.runId === null ? uses.get(followUp.taskId) : undefined;
    const base = followUp ? parent : { place: "defaults", value: JSON.stringify(taskDefaults[setting]) };
    const value = JSON.stringify(choice[setting]);
    const place = base?.value === value ? base.place : placeOf("tasks", task.member?.group ?? id);
    const agents = [...new Set([...(parent?.agents ?? []), ...choice.tiers])];
    uses.set(id, { place, value, agents });
    if (choice[setting]?.length) reached.set(place, new Set([...(reached.get(place) ?? []), ...agents]));
  }
  return reached;
}

function sharedValues(team: Team, setting: Setting): TeamWarning[] {
  return [...agentsByPlace(team, setting)].flatMap(([place, agents]) => {
    const names = [...agents];
    const programs = new Set(names.flatMap((name) => team.agents[name] ?? []).map(programOf));
    if (programs.size < 2) return [];
    const keys = names.map((name) => `${placeOf("agents", name)}.${setting}`);
    return {
      code: `shared_${setting}`,
      message: harmlessLine(`${place}.${setting} goes to different programs: ${[...programs].join(", ")}.`),
      remedy: harmlessLine(`Remove it, and give each agent its own: ${keys.join(", ")}.`),
    };
  });
}

export function startsAtHead({ worktree, work, merge }: TaskSpec): boolean {
  if (merge?.into) return false;
  return work.kind !== "job" && worktree !== null && worktree.from === null && worktree.base === undefined;
}

function workLeftOut({ tasks }: Team): TeamWarning[] {
  // Work that lands on the checked-out branch becomes part of HEAD, so it needs no warning.
  const withWorktree = new Set(
    tasks.filter(({ worktree, merge }) => worktree && merge?.into !== null).map(({ id }) => id),
  );
  const warned = new Set<string>();
  return tasks.filter(startsAtHead).flatMap(({ id: own, needs, each, member }) => {
    const id = member?.group ?? own;
    const need = JSON.stringify(needs.find((other) => withWorktree.has(other)));
    if (!need || each?.size || warned.has(id)) return [];
    warned.add(id);
    return {
      code: "work_left_out",
      message: harmlessLine(
        `${placeOf("tasks", id)} needs ${need}, but its worktree starts from HEAD, without that work.`,
      ),
      remedy: harmlessLine(`Give it worktree: {from: ${need}}, or {base: HEAD} if that is meant.`),
    };
  });
}

export function warningsOf(team: Team): TeamWarning[] {
  return [...sharedValues(team, "model"), ...sharedValues(team, "args"), ...workLeftOut(team)];
}

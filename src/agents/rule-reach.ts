import { harmlessLine } from "../core/plain-text.js";
import { namesTool } from "../core/rules/allow.js";
import { parseRule } from "../core/rules/rule.js";
import type { Team } from "../core/team.js";
import type { TeamWarning } from "../team/warnings.js";
import { AGENTS } from "./registry.js";

function beyondReach(message: string, remedy: string): TeamWarning {
  return { code: "rules_out_of_reach", message: harmlessLine(message), remedy };
}

function forAgent(name: string, { agents }: Team, deny: string[]): TeamWarning[] {
  const { adapter = "command" } = agents[name] ?? {};
  if (adapter === "command") {
    const message = `Deny rules do not reach the agent ${name}, which shows paneward none of its tool calls.`;
    return [
      beyondReach(message, "Set the same limits in that agent's own settings, or use a built-in agent."),
    ];
  }
  const { unscreened } = AGENTS[adapter];
  if (unscreened) {
    const message = `For the agent ${name}, deny rules do not reach ${unscreened}.`;
    return [beyondReach(message, "Set the same limits in that agent's own settings.")];
  }
  return (AGENTS[adapter].tools.unseen ?? []).flatMap((tool) => {
    const rule = deny.map(parseRule).find((candidate) => namesTool(candidate, tool));
    if (!rule) return [];
    const message = `The deny rule ${rule.text} does not reach ${name}'s ${tool}, for which it runs no hook.`;
    return beyondReach(message, "Switch that tool off in the agent's own settings.");
  });
}

/** Warnings for the places in a team where these deny rules cannot be enforced. */
export function reachWarnings(team: Team, deny: string[]): TeamWarning[] {
  if (deny.length === 0) return [];
  const works = team.tasks.map(({ work }) => work);
  const agents = works.flatMap((work) =>
    work.kind === "command" ? [] : ((work.kind === "job" ? work.agent : work)?.tiers ?? []),
  );
  const providers = works.flatMap((work) =>
    work.kind === "job" && work.provider !== "temporal" ? work.provider : [],
  );
  return [
    ...[...new Set(agents)].flatMap((name) => forAgent(name, team, deny)),
    ...[...new Set(providers)].map((name) =>
      beyondReach(
        `Deny rules reach the jobs of ${name} only if that provider enforces them.`,
        "Set the same limits where its jobs run.",
      ),
    ),
  ];
}

import type { Team } from "../core/team.js";
import { ACP_AGENTS, type AgentDefinition, BUILT_IN_AGENTS, ERROR_CLASSES } from "../core/team.js";
import type { Place, Scope } from "./draft.js";
import { type Named, placeOf } from "./mapping.js";
import type { Problems } from "./problems.js";
import { quoted } from "./reader/reporter.js";
import type { AgentKeys } from "./team-keys.js";

type Phrases = AgentDefinition["errors"];

function plainAgent(adapter: AgentDefinition["adapter"], errors: Phrases): AgentDefinition {
  return { adapter, command: null, resume: null, preflight: null, args: [], env: {}, errors, roles: {} };
}

function joinPhrases(base: Phrases, more: Phrases): Phrases {
  const classes = ERROR_CLASSES.filter((name) => base[name] ?? more[name]);
  return Object.fromEntries(classes.map((name) => [name, [...(base[name] ?? []), ...(more[name] ?? [])]]));
}

function extend(base: AgentDefinition, own: AgentKeys["values"]): AgentDefinition {
  return {
    adapter: own.acp === undefined ? base.adapter : "acp",
    command: own.acp ?? own.command ?? base.command,
    resume: own.resume ?? base.resume,
    preflight: own.preflight ?? base.preflight,
    model: own.model ?? base.model,
    args: [...base.args, ...(own.args ?? [])],
    env: { ...base.env, ...own.env },
    errors: joinPhrases(base.errors, own.errors ?? {}),
    roles: { ...base.roles, ...own.roles },
  };
}

/** The name in `names` that `typed` stands for, ignoring case. If there is none, records a problem. */
export function findAgent(
  typed: string,
  names: ReadonlySet<string>,
  place: Place,
  problems: Problems,
): string | undefined {
  if (names.has(typed)) return typed;
  const alike = [...names].filter(
    (name) => name.normalize().toLowerCase() === typed.normalize().toLowerCase(),
  );
  if (alike.length === 1) return alike[0];
  if (typed === "host") {
    const message = `${place.name} names "host", which is a tier of paneward dispatch only.`;
    return problems.add(place.line, message, "Remove it: a team has no calling agent to hand work back to.");
  }
  return problems.add(
    place.line,
    `${place.name} names ${quoted(typed)}, which is not an agent.${problems.suggest(typed, names)}`,
    `Use one of ${[...names].slice(0, 20).join(", ")}, or define it under agents.`,
  );
}

function check(
  { name, line, item }: Named<AgentKeys>,
  base: AgentDefinition,
  definition: AgentDefinition,
  problems: Problems,
): void {
  const place = placeOf("agents", name);
  if (item?.entries.acp && item.entries.command) {
    const message = `${place} has both acp and command, and each says what to run.`;
    problems.add(
      item.entries.command.line,
      message,
      "Keep acp if the program speaks ACP, and command if not.",
    );
  }
  if (item?.entries.acp && item.entries.extends && base.adapter !== "acp") {
    const message = `${place} has acp, but extends an agent that paneward starts in another way.`;
    problems.add(
      item.entries.acp.line,
      message,
      "Remove extends. Or keep it, and name the program with command.",
    );
  }
  if (definition.adapter !== "command" && item?.entries.resume) {
    const program = definition.adapter === "acp" ? "an ACP agent" : definition.adapter;
    const message = `${place}.resume has no use, because ${program} resumes its own sessions.`;
    problems.add(item.entries.resume.line, message, "Remove it.");
  }
  if (
    definition.adapter === "command" &&
    item?.hasUnknownKey === false &&
    !item.entries.command &&
    !item.entries.acp &&
    !item.entries.extends
  ) {
    const remedy = `Add command: PROGRAM, or extends: with one of ${BUILT_IN_AGENTS.join(", ")}.`;
    problems.add(line, `${place} has neither command nor extends.`, remedy);
  }
}

/** Teams had agents of these names before paneward did, and such an agent stays what its team made it. */
function isTeamsOwn(builtIn: string, given: readonly Named<AgentKeys>[]): boolean {
  if (!ACP_AGENTS.some((name) => name === builtIn)) return false;
  return given.some(({ name, item }) =>
    name === builtIn
      ? item?.entries.command !== undefined && item.entries.extends === undefined
      : name.toLowerCase() === builtIn && item?.values.extends !== builtIn,
  );
}

/** The built-in agents and the team's own, each with all that it extends merged in. */
export function resolveAgents(
  given: readonly Named<AgentKeys>[],
  errors: Phrases,
  problems: Problems,
): Record<string, AgentDefinition> {
  const own = new Map(given.map((agent) => [agent.name, agent]));
  const builtIns = BUILT_IN_AGENTS.filter((name) => !isTeamsOwn(name, given));
  const names = new Set<string>([...builtIns, ...own.keys()]);
  const resolved = new Map<string, AgentDefinition>();

  function parentOf(name: string): string | undefined {
    const keys = own.get(name)?.item;
    if (keys?.values.extends === undefined) return undefined;
    const place = { name: `${placeOf("agents", name)}.extends`, line: keys.entries.extends?.line ?? null };
    const parent = findAgent(keys.values.extends, names, place, problems);
    return parent === name && builtIns.some((builtIn) => builtIn === name) ? undefined : parent;
  }

  for (const start of names) {
    const lineage = new Set<string>();
    let next: string | undefined = start;
    for (; next !== undefined && !resolved.has(next) && !lineage.has(next); next = parentOf(next)) {
      lineage.add(next);
    }
    if (next !== undefined && lineage.has(next)) {
      const message = `${placeOf("agents", next)} extends itself: ${[...lineage, next].join(" → ")}.`;
      const line = own.get(next)?.item?.entries.extends?.line ?? null;
      problems.add(line, message, "Make one of them extend a built-in agent, or give it a command instead.");
    }
    let definition = next === undefined ? undefined : resolved.get(next);
    for (const name of [...lineage].reverse()) {
      const agent = own.get(name);
      const base =
        definition ?? plainAgent(builtIns.find((builtIn) => builtIn === name) ?? "command", errors);
      definition = extend(base, agent?.item?.values ?? {});
      if (agent) check(agent, base, definition, problems);
      resolved.set(name, definition);
    }
  }
  return Object.fromEntries(resolved);
}

/** The names that a task may choose its agent from. */
export function agentNames(agents: Team["agents"]): Pick<Scope, "agents" | "otherAgents"> {
  const names = Object.keys(agents);
  return {
    agents: new Set(names),
    otherAgents: new Set(names.filter((name) => agents[name]?.adapter === "command")),
  };
}

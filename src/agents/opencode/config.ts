import { withoutSequences } from "../../core/plain-text.js";
import type { Environment } from "../../core/team.js";
import { loadExeca } from "../../os/execa.js";
import { parseObject } from "../../wire/lines.js";
import type { Start } from "../acp/dialect.js";
import { Breakdown } from "../acp/failure.js";
import { excerpt } from "../excerpt.js";
import { at, isObject } from "../json.js";

const READ_DEADLINE_MS = 120_000;

/** Its built-in agents that must not write, which a rule for all agents would undo. */
const READERS = ["plan", "explore"];

/** opencode merges its settings from many places, so it is asked for the outcome. */
async function resolvedConfig({ order, plan, env }: Start): Promise<object> {
  const [program = "", ...args] = [...order.program, "debug", "config"];
  const { stdout, stderr, shortMessage, exitCode } = await loadExeca()(program, args, {
    cwd: plan.cwd,
    env,
    extendEnv: false,
    stdin: "ignore",
    timeout: READ_DEADLINE_MS,
    reject: false,
  });
  const config = parseObject(stdout.slice(stdout.search(/^\{/m)));
  if (config) return config;
  const why = excerpt(withoutSequences(stderr || shortMessage || stdout), 500);
  throw new Breakdown(
    `opencode did not give its settings: ${why}`,
    exitCode === 127 ? "not_installed" : "preflight_failed",
  );
}

/**
 * Rules that make it ask about everything, and then the user's own again. The last rule that matches counts, but a
 * key that the user has keeps its early place. So each key is spelt anew: a final ` *` also matches nothing.
 */
function askingRules(own: unknown, screens: boolean, first: Record<string, string> = {}): object {
  const strict = (action: unknown): unknown =>
    isObject(action)
      ? Object.fromEntries(Object.entries(action).map(([pattern, inner]) => [pattern, strict(inner)]))
      : screens && action === "allow"
        ? "ask"
        : action;
  const rules = Object.entries({ ...first, ...(typeof own === "string" ? { "*": own } : Object(own)) });
  return Object.fromEntries(
    rules.map(([key, action]) => [`${key} *`, key in first && !at(own, key) ? action : strict(action)]),
  );
}

/** The variables that make opencode ask, and wait as long for an MCP tool as a person may take. */
export async function configEnv(start: Start): Promise<Environment> {
  const { order, plan, env } = start;
  const config = await resolvedConfig(start);
  const screens = plan.screens === true;
  const given = parseObject(env.OPENCODE_CONFIG_CONTENT || "{}");
  if (given === null)
    throw new Breakdown(
      "paneward adds to OPENCODE_CONFIG_CONTENT, so that must be plain JSON.",
      "preflight_failed",
    );
  const names = new Set([...READERS, ...Object.keys(Object(at(config, "agent")))]);
  const agents = [...names].map((name) => {
    const [own, inline] = [config, given].map((source) => Object(at(source, "agent"))[name]);
    const rules = askingRules(at(own, "permission"), screens, READERS.includes(name) ? { edit: "deny" } : {});
    return [name, { ...inline, permission: { ...inline?.permission, ...rules } }];
  });
  const content = {
    ...given,
    ...(order.model !== null && { model: order.model }),
    ...(order.role !== null && { default_agent: order.role }),
    agent: Object.fromEntries(agents),
    experimental: { ...Object(given.experimental), mcp_timeout: plan.patienceSeconds * 1000 },
  };
  // A call outside the folder would be asked about twice, and paneward judges its paths itself.
  const rules = {
    "**": "ask",
    ...askingRules(at(config, "permission"), screens, { external_directory: "allow" }),
  };
  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify(content),
    OPENCODE_PERMISSION: JSON.stringify({ ...parseObject(env.OPENCODE_PERMISSION ?? ""), ...rules }),
  };
}

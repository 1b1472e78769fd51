// The requests that come before the first prompt.

import { join } from "node:path";
import manifest from "../../../package.json" with { type: "json" };
import { pickVariables } from "../../os/variables.js";
import { at, listAt, numberAt, textAt } from "../json.js";
import type { AgentProcess } from "./agent-process.js";
import type { Start } from "./dialect.js";
import { apiErrorOf, Breakdown } from "./failure.js";

const PROTOCOL_VERSION = 1;

/** The agent has refused to load a conversation. */
export class Unloadable extends Breakdown {}

/** A file that is there once the agent has started paneward's MCP server. */
export const mcpProof = (attemptDir: string): string => join(attemptDir, "mcp-started");

/** The variables are named, because an agent may keep its own from a server, tokens above all. */
function mcpServer({ plan, env, attemptDir }: Start): object {
  const needed = pickVariables(
    env,
    /^(PANEWARD_(?!RESULT|RESUME|ITEM|OUTCOME)\w+|PATH|HOME|TMPDIR|XDG_\w+)$/,
  );
  return {
    name: "paneward",
    command: "/bin/sh",
    args: ["-c", ': >"$0"; exec "$@"', mcpProof(attemptDir), ...plan.paneward, "mcp"],
    env: Object.entries(needed).map(([name, value]) => ({ name, value })),
  };
}

/** Gives the method that continues a session, if the agent has one. Only `session/load` replays it. */
export async function initialize(agent: AgentProcess, { order }: Start): Promise<string | null> {
  const reply = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: "paneward", version: manifest.version },
  });
  const version = numberAt(reply, "protocolVersion");
  if (version !== PROTOCOL_VERSION) {
    const message = `${order.title} speaks version ${version} of ACP, and paneward version ${PROTOCOL_VERSION}.`;
    throw new Breakdown(message, "preflight_failed");
  }
  if (at(reply, "agentCapabilities.loadSession") === true) return "session/load";
  return at(reply, "agentCapabilities.sessionCapabilities.resume") ? "session/resume" : null;
}

/** Gives the agent's reply, with the session's id. Without `saved`, the session is a new one. */
export async function openSession(
  agent: AgentProcess,
  start: Start,
  hasMcp: boolean,
  saved: { sessionId: string; method: string | null } | null,
): Promise<{ sessionId: string }> {
  const { order, plan } = start;
  const params = { cwd: plan.cwd, mcpServers: hasMcp ? [] : [mcpServer(start)] };
  if (saved === null) {
    const reply = await agent.request("session/new", params);
    if (textAt(reply, "sessionId")) return reply as { sessionId: string };
    throw new Breakdown(`${order.title} gave its new session no id.`, "preflight_failed");
  }
  const { sessionId, method } = saved;
  try {
    return { ...Object(await agent.request(method ?? "session/load", { ...params, sessionId })), sessionId };
  } catch (error) {
    const { message, errorClass } = apiErrorOf(error);
    if (error instanceof Breakdown || errorClass === "auth") throw error;
    throw new Unloadable(
      `${order.title} could not load its conversation (${message}). A retry starts a new one.`,
    );
  }
}

function modelOption(session: unknown): unknown {
  return listAt(session, "configOptions").find((option) => textAt(option, "category") === "model");
}

export function currentModel(session: unknown): string | null {
  return textAt(modelOption(session), "currentValue") ?? textAt(session, "models.currentModelId");
}

/** Older agents list their models apart from their other options. */
export async function chooseModel(
  agent: AgentProcess,
  { order }: Start,
  session: { sessionId: string },
): Promise<void> {
  const { model, title } = order;
  if (model === null || model === currentModel(session)) return;
  const { sessionId } = session;
  const configId = textAt(modelOption(session), "id");
  try {
    if (configId) await agent.request("session/set_config_option", { sessionId, configId, value: model });
    else if (at(session, "models")) await agent.request("session/set_model", { sessionId, modelId: model });
    else throw new Error("it offers no choice, so name the model in its command");
  } catch (error) {
    if (error instanceof Breakdown) throw error;
    throw new Breakdown(
      `${title} did not take the model ${model}: ${apiErrorOf(error).message}`,
      "invalid_request",
    );
  }
}

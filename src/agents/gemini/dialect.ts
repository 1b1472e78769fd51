import { outputOf } from "../acp/calls.js";
import type { Client, Dialect, Listener, Start } from "../acp/dialect.js";
import { modelArgs } from "../acp/order.js";
import { hasFlag } from "../adapter.js";
import { textAt } from "../json.js";
import { followLedger } from "./ledger.js";

function listen({ env }: Start, client: Client): Listener {
  const catchUp = followLedger(env, client);
  return {
    catchUp,
    onUpdate(update) {
      const kind = textAt(update, "sessionUpdate") ?? "";
      if (!kind.endsWith("_chunk")) catchUp();
      const thought = kind === "agent_thought_chunk" ? (textAt(update, "content.text") ?? "") : "";
      const [, failures, message = ""] =
        /^\[Retry (\d+)\/\d+\] (.*)\. Retrying in \d+s\.{3}$/s.exec(thought) ?? [];
      if (failures) client.retrying(Number(failures), { message, status: statusIn(message) });
    },
  };
}

/** The API's own body is part of the message. */
function statusIn(message: string): number | null {
  return Number(/\bcode\\*":\s*([45]\d\d)\b/.exec(message)?.[1]) || null;
}

export const dialect: Dialect = {
  title: "Gemini CLI",
  versionsTried: "0.72.0",
  setUp(start) {
    const mode = hasFlag(start.order.args, "--approval-mode", "--yolo", "-y")
      ? []
      : ["--approval-mode", "default"];
    return { args: ["--acp", ...mode, ...modelArgs(start.order)], listen: (client) => listen(start, client) };
  },
  steeredBy: "cut",
  cancelDropsTurn: true,
  forgetsFailedPrompt: true,
  mcpRemedy:
    "It starts none in a folder that it does not trust. Trust the folder, or add --skip-trust to its args.",
  toolOf(toolCall) {
    const [server, tool] = ["server", "tool"].map((part) =>
      textAt(toolCall, `_meta.gemini-cli.mcp.${part}_name`),
    );
    if (server && tool) return `mcp__${server}__${tool}`;
    return textAt(toolCall, "kind") === "other"
      ? (textAt(toolCall, "toolCallId")?.split("__")[0] ?? null)
      : null;
  },
  shellOf: (toolCall) => ({
    command: textAt(toolCall, "title"),
    cwd: /^\[in (.*?)\](?: [([]|$)/s.exec(outputOf(toolCall))?.[1] ?? null,
  }),
  correctError(error) {
    // 500 stands for any error whose status it has dropped, and an unknown model is one.
    const isUnknownModel = /not found|does not exist|not supported/i.test(error.message);
    return error.status === 500
      ? { ...error, status: statusIn(error.message) ?? (isUnknownModel ? 404 : 500) }
      : error;
  },
  ownUi: {
    namesNew: true,
    // Never with a prompt: `--resume` with `-i` destroys the session.
    setUp: ({ order }, sessionId, isNew) => ({
      args: [isNew ? "--session-id" : "--resume", sessionId, ...modelArgs(order)],
    }),
  },
};

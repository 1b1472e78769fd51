import type { Client, Dialect, Listener, Setup, Start } from "../acp/dialect.js";
import { modelArgs } from "../acp/order.js";
import { hasFlag, takeFlag, userArgs } from "../adapter.js";
import { at, numberAt, textAt } from "../json.js";
import { callOfModel } from "../prices/model-call.js";
import { DEFAULTS_VARIABLE, writeDefaults } from "./settings.js";

function listen(client: Client): Listener {
  return {
    onUpdate(update) {
      if (!at(update, "_meta.usage")) return;
      const count = (name: string): number => numberAt(update, `_meta.usage.${name}`) ?? 0;
      const cacheRead = count("cachedReadTokens");
      const input = count("inputTokens");
      // Its providers differ in whether thoughts are part of the output.
      const output = Math.max(count("outputTokens"), count("totalTokens") - input);
      client.spent({ ...callOfModel(client.model), input: input - cacheRead, output, cacheRead });
    },
    methods: {
      // It asks after each tool call.
      "craft/drainMidTurnQueue": async () => ({
        messages: await client.takeMessages(),
        hasQueuedPrompt: false,
      }),
    },
  };
}

function setUp(start: Start): Setup {
  const { order, plan } = start;
  // Left to itself, it has a model decide what needs no approval.
  const mode = hasFlag(order.args, "--approval-mode", "--yolo", "-y") ? [] : ["--approval-mode", "default"];
  const [command, ...args] = [...plan.paneward, "mcp"];
  // A server that comes with the session cannot be given more than ten minutes for a call.
  const timeout = plan.patienceSeconds * 1000;
  const servers = JSON.stringify({ mcpServers: { paneward: { command, args, timeout } } });
  return {
    args: [
      "--acp",
      "--exclude-tools=ask_user_question",
      "--mcp-config",
      servers,
      ...mode,
      ...modelArgs(order),
    ],
    env: {
      [DEFAULTS_VARIABLE]: writeDefaults(start),
      QWEN_CODE_MCP_TOOL_IDLE_TIMEOUT_MS: String(timeout),
      // Otherwise its first request goes out before the server has named its tools.
      QWEN_CODE_LEGACY_MCP_BLOCKING: "1",
    },
    hasMcp: true,
    listen,
  };
}

export const dialect: Dialect = {
  title: "Qwen Code",
  versionsTried: "0.24.4",
  setUp,
  expectedCall(choice) {
    const model = takeFlag(userArgs(choice), "--model", "-m").values.at(-1) ?? choice.work.model;
    return model === null ? null : callOfModel(model);
  },
  modelOf: (id) => id.replace(/^\$runtime\|[^|]*\||\([\w-]+\)$/g, ""),
  toolOf(toolCall) {
    const name = textAt(toolCall, "_meta.toolName");
    return name?.startsWith("mcp__") || textAt(toolCall, "kind") === "other" ? name : null;
  },
  shellOf: (toolCall) => ({
    command: textAt(toolCall, "rawInput.command"),
    cwd: textAt(toolCall, "rawInput.directory"),
  }),
  // A subagent in the background has its calls denied and its usage left out, and outlasts the turn.
  objectTo: ({ tool, input }) =>
    tool === "agent" && (at(input, "run_in_background") !== false || at(input, "subagent_type") === "fork")
      ? "A subagent cannot work in the background here. Call it again with run_in_background: false, and not as a fork."
      : null,
  ownUi: {
    namesNew: true,
    setUp: ({ order }, sessionId, isNew) => ({
      args: [isNew ? "--session-id" : "--resume", sessionId, ...modelArgs(order)],
    }),
  },
};

import { randomUUID } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { usageError } from "../../core/errors.js";
import { quoteCommand } from "../../core/quote.js";
import type { Environment } from "../../core/team.js";
import { writeWhole } from "../../os/files.js";
import { parseObject } from "../../wire/lines.js";
import {
  type Adapter,
  agentHome,
  hasFlag,
  type Invocation,
  patienceSeconds,
  programOf,
  roleOf,
  screeningCommand,
  takeFlag,
  userArgs,
} from "../adapter.js";
import { hasEntry } from "../files.js";
import type { AgentAttempt, AgentSession } from "../host.js";
import { at, listAt, textAt } from "../json.js";
import type { Plan } from "../plan.js";
import { requireHooks } from "./hooks-off.js";
import { withAnswersCopied } from "./mcp-start.js";
import { expectedClaudeCall } from "./model.js";
import { claudeReader, claudeStatus } from "./records.js";
import { readSettings } from "./settings-file.js";
import { claudeMeter } from "./usage.js";

const HOOK_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PermissionRequest",
  "PostToolUse",
  "PostToolUseFailure",
  "Stop",
  "StopFailure",
];

/** Default variables. A value that the user has set takes precedence. */
const defaultEnv = ({ mayRetry }: AgentAttempt): Environment => ({
  // Claude Code's default of ten retries takes three minutes, even for a wrong key.
  CLAUDE_CODE_MAX_RETRIES: mayRetry ? "2" : "0",
  // By default, Claude Code drops the text that a Stop hook gives it after a few blocks in a row.
  CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: "1000",
  // With the default timeout, a headless first turn on a busy machine would start without paneward's tools.
  MCP_CONNECT_TIMEOUT_MS: "15000",
});

function findSaved(attempt: AgentAttempt, { sessionId, recordFile }: AgentSession): AgentSession | null {
  const projects = join(agentHome(attempt, "CLAUDE_CONFIG_DIR", ".claude"), "projects");
  const places = existsSync(projects) ? readdirSync(projects) : [];
  const files = [
    ...(recordFile ? [recordFile] : []),
    ...places.map((place) => join(projects, place, `${sessionId}.jsonl`)),
  ];
  // The file is made before the first prompt, and the session cannot be resumed until the file holds a prompt.
  const saved = files.find((file) => hasEntry(file, (entry) => textAt(entry, "type") === "user"));
  return saved ? { sessionId, recordFile: saved } : null;
}

/** Only the last `--settings` counts, so the user's must be merged with ours. */
function givenSettings(attempt: AgentAttempt): Record<string, unknown> {
  const value = takeFlag(userArgs(attempt), "--settings").values.at(-1);
  if (value === undefined) return {};
  const file = resolve(attempt.cwd, value);
  const settings = parseObject(value) ?? readSettings(file);
  if (settings) return settings;
  const message = `The --settings of ${attempt.name} is neither a JSON object nor a regular file that holds one.`;
  throw usageError("invalid_agent_args", message, "Correct `args` in the team file.");
}

function settingsFor(attempt: AgentAttempt, given: Record<string, unknown>): unknown {
  const command = quoteCommand([...attempt.paneward, "hook"]);
  const withOurs = (event: string, command: string) => {
    const ours = { hooks: [{ type: "command", command, timeout: patienceSeconds(attempt) }] };
    return [event, [...listAt(given, `hooks.${event}`), ours]];
  };
  const hooks = HOOK_EVENTS.map((event) => withOurs(event, command));
  if (attempt.hasBudget) hooks.push(withOurs("PostToolBatch", command));
  if (attempt.screens) hooks.push(withOurs("PreToolUse", screeningCommand(attempt)));
  const allow = [...listAt(given, "permissions.allow"), "mcp__paneward"];
  return {
    ...given,
    // Claude Code would otherwise go on by itself when a usage limit resets, while the next tier does the same task.
    autoContinueAtUsageLimit: false,
    hooks: Object.assign({}, at(given, "hooks"), Object.fromEntries(hooks)),
    permissions: Object.assign({}, at(given, "permissions"), { allow }),
  };
}

function invoke(attempt: AgentAttempt, plan: Plan): Invocation {
  const { work, interactive, attemptDir } = attempt;
  const args = takeFlag(userArgs(attempt), "--settings").rest;
  const settings = settingsFor(attempt, givenSettings(attempt));
  const server = [...attempt.paneward, "mcp"];
  const [command, ...words] = interactive ? withAnswersCopied(server, attemptDir) : server;
  const paneward = { command, args: words, alwaysLoad: true, timeout: patienceSeconds(attempt) * 1000 };
  const role = roleOf(attempt);
  const choosesMode = hasFlag(args, "--permission-mode", "--dangerously-skip-permissions");
  const argv = [
    ...programOf(attempt),
    ...(interactive ? [] : ["-p", "--output-format", "stream-json", "--verbose"]),
    // A pane would otherwise start in `auto`, which sends no permission request.
    ...(choosesMode ? [] : ["--permission-mode", "manual"]),
    ...[
      "--mcp-config",
      writeWhole(join(attemptDir, "claude-mcp.json"), JSON.stringify({ mcpServers: { paneward } })),
    ],
    ...["--settings", writeWhole(join(attemptDir, "claude-settings.json"), JSON.stringify(settings))],
    ...(plan.session ? [plan.resumed ? "--resume" : "--session-id", plan.session.sessionId] : []),
    ...(work.model === null ? [] : [`--model=${work.model}`]),
    ...(role === null ? [] : [`--agent=${role}`]),
    ...(work.maxTurns === null || interactive ? [] : [`--max-turns=${work.maxTurns}`]),
    ...args,
  ];
  const env = Object.fromEntries(
    Object.entries(defaultEnv(attempt)).filter(([name]) => !(name in attempt.env)),
  );
  return { argv, env, stdinFile: plan.silent ? null : plan.promptFile, captureStdout: !interactive };
}

export const createAdapter = (): Adapter => ({
  title: "Claude Code",
  versionsTried: "2.1.358",
  probe: async (attempt) => requireHooks(attempt, givenSettings(attempt)),
  findSaved,
  newSession: () => ({ sessionId: randomUUID(), recordFile: null }),
  invoke,
  reader: claudeReader,
  meter: claudeMeter,
  expectedCall: expectedClaudeCall,
  hooksOffBy:
    "disableAllHooks or allowManagedHooksOnly in its settings, or --safe-mode or --bare in its args",
  status: claudeStatus,
  dialogs: [
    [/selectloginmethod/, "asks for a login"],
    [/usethisapikey/, "asks whether to use an API key"],
    [/choosethetextstyle/, "is at its first-run questions"],
  ],
});

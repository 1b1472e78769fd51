import type { Environment } from "../core/team.js";

/** What each agent sets for its tools. The first variable says that it is the caller. */
const MARKERS: Record<string, [string, ...string[]]> = {
  claude: [
    "CLAUDECODE",
    "CLAUDE_PID",
    "CLAUDE_EFFORT",
    "CLAUDE_PROJECT_DIR",
    "CLAUDE_ENV_FILE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_CHILD_NOTES_DIR",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_SSE_PORT",
  ],
  codex: [
    "CODEX_THREAD_ID",
    "CODEX_SESSION_ID",
    "CODEX_TOOL_CALL_ID",
    "CODEX_CI",
    "CODEX_VERSION",
    "CODEX_PERMISSION_PROFILE",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
  ],
  pi: [
    "PI_CODING_AGENT",
    "PI_SESSION_ID",
    "PI_SESSION_FILE",
    "PI_PROVIDER",
    "PI_MODEL",
    "PI_REASONING_LEVEL",
  ],
  gemini: ["GEMINI_CLI", "GEMINI_CLI_IN_SHELL"],
};

/** The agent whose shell tool this process was started from. */
export function callingAgent(env: Partial<Environment>): string | null {
  const present = Object.keys(MARKERS).filter((agent) => env[MARKERS[agent]?.[0] ?? ""]);
  // Nested agents leave several markers, and the innermost is the last to have set AI_AGENT.
  return present.find((agent) => env.AI_AGENT?.startsWith(agent)) ?? present[0] ?? null;
}

/** An agent that inherits these takes itself for a nested one. Those in `kept` were set on purpose. */
export function withoutMarkers(env: Environment, kept: Environment): Environment {
  const markers = new Set(["AI_AGENT", ...Object.values(MARKERS).flat()]);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !markers.has(name) || name in kept));
}

import type { Profile } from "../profile.js";
import { filesNamedBy } from "../tool-call.js";
import { showClaude, showClaudeRecord } from "./show.js";

export const claude: Profile = {
  markers: [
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
  guarded: [".claude", ".mcp.json"],
  tools: {
    readOnly: ["Read", "Glob", "Grep", "LS", "NotebookRead"],
    shell: "Bash",
    editedFiles: filesNamedBy("Edit", "MultiEdit", "Write", "NotebookEdit"),
  },
  asksInOwnUi: true,
  show: showClaude,
  showRecord: showClaudeRecord,
  loadAdapter: () => import("./adapter.js"),
  loadHooks: () => import("./hooks.js"),
};

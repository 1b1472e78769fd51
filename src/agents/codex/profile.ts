import { textAt } from "../json.js";
import type { Profile } from "../profile.js";
import type { ToolCall } from "../tool-call.js";
import { showCodex, showCodexRecord } from "./show.js";

function patchedFiles({ tool, input }: ToolCall): string[] {
  if (tool !== "apply_patch") return [];
  const headers = (textAt(input, "command") ?? "").matchAll(/^\s*\*\*\* (?:\w+ File|Move to): (.+)$/gm);
  return [...headers].map(([, file = ""]) => file.trim());
}

export const codex: Profile = {
  markers: [
    "CODEX_THREAD_ID",
    "CODEX_SESSION_ID",
    "CODEX_TOOL_CALL_ID",
    "CODEX_CI",
    "CODEX_VERSION",
    "CODEX_PERMISSION_PROFILE",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
  ],
  guarded: [".codex"],
  tools: {
    readOnly: ["view_image"],
    shell: "Bash",
    unseen: ["web_search", "write_stdin"],
    editedFiles: patchedFiles,
  },
  awaitsServerGroup: true,
  show: showCodex,
  showRecord: showCodexRecord,
  loadAdapter: () => import("./adapter.js"),
  loadHooks: () => import("./hooks.js"),
};

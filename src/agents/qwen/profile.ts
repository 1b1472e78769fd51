import { acpProfile } from "../acp/profile.js";

export const qwen = acpProfile({
  markers: ["QWEN_CODE", "QWEN_CODE_SESSION_ID", "QWEN_CODE_PROJECT_DIR"],
  guarded: [".qwen"],
  unscreened: "tools other than its shell, reads and edits, unless it asks about them",
  loadDialect: () => import("./dialect.js"),
});

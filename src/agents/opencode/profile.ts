import { acpProfile } from "../acp/profile.js";

export const opencode = acpProfile({
  markers: ["OPENCODE", "OPENCODE_PID", "OPENCODE_CLIENT"],
  guarded: [".opencode", "opencode.json", "opencode.jsonc"],
  loadDialect: () => import("./dialect.js"),
});

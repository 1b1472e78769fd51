import { acpProfile } from "../acp/profile.js";

export const gemini = acpProfile({
  markers: ["GEMINI_CLI", "GEMINI_CLI_IN_SHELL"],
  guarded: [".gemini"],
  unscreened: "its reads, the commands that it takes to be harmless, or what its own policies allow",
  loadDialect: () => import("./dialect.js"),
});

import type { Profile } from "../profile.js";
import { filesNamedBy } from "../tool-call.js";
import { showPi, showPiRecord } from "./show.js";

export const pi: Profile = {
  markers: [
    "PI_CODING_AGENT",
    "PI_SESSION_ID",
    "PI_SESSION_FILE",
    "PI_PROVIDER",
    "PI_MODEL",
    "PI_REASONING_LEVEL",
  ],
  guarded: [".pi"],
  tools: {
    readOnly: ["read", "grep", "find", "ls"],
    shell: "bash",
    editedFiles: filesNamedBy("edit", "write"),
  },
  answersOwnHooks: true,
  show: showPi,
  showRecord: showPiRecord,
  loadAdapter: () => import("./adapter.js"),
  loadHooks: () => import("./hooks.js"),
};

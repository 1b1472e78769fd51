import { listAt, textAt } from "../json.js";
import type { Tools } from "../tool-call.js";

export const EDITORS = ["edit", "delete", "move"];

/** The protocol's kind `execute`, by the name that rules have for every agent's shell. */
export const SHELL = "bash";

/** A tool goes by the kind that the protocol gives it, whatever the agent calls it. */
export const ACP_TOOLS: Tools = {
  readOnly: ["read", "search", "think"],
  shell: SHELL,
  editedFiles: ({ tool, input }) =>
    EDITORS.includes(tool)
      ? [textAt(input, "file_path"), ...listAt(input, "files")].filter((file) => typeof file === "string")
      : [],
};

import { dirname } from "node:path";
import { usageError } from "../core/errors.js";
import { quoteWord } from "../core/quote.js";
import type { ApprovalMode, Environment } from "../core/team.js";
import { sectionOf } from "./mapping.js";
import { Problems, TeamError } from "./problems.js";
import { path as folder } from "./process-fields.js";
import { readDocument } from "./reader/document.js";
import { RULE_KEYS } from "./rule-keys.js";
import { approvalMode } from "./task-keys.js";

const approvals = sectionOf(
  { mode: [approvalMode, "For teams that choose none."], ...RULE_KEYS },
  { example: "mode: manual" },
);
const config = sectionOf(
  { approvals: [approvals, "Held calls."], worktreeDir: [folder, "For teams that choose none."] },
  { example: "approvals: {mode: manual}" },
);

export interface UserConfig {
  mode?: ApprovalMode | undefined;
  allow?: string[] | undefined;
  deny?: string[] | undefined;
  worktreeDir?: string | undefined;
}

export function readConfigFile(path: string, env: Environment): UserConfig {
  const problems = new Problems(path);
  try {
    const keys = config.read(readDocument(path, problems), "", { problems, baseDir: dirname(path), env });
    problems.throwIfAny();
    return { ...keys?.values.approvals?.values, worktreeDir: keys?.values.worktreeDir };
  } catch (error) {
    if (!(error instanceof TeamError)) throw error;
    throw usageError("invalid_config", error.message, `Correct or remove ${quoteWord(path)}`);
  }
}

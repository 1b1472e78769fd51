import type { Environment } from "../core/team.js";
import { Files } from "./files.js";
import { resolvePath } from "./paths.js";
import { Problems } from "./problems.js";

/** Reads the file that `--prompt-file` names, as a team's `promptFile` is read. Throws a `TeamError`. */
export function readPromptFile(typed: string, cwd: string, env: Environment): string | undefined {
  const problems = new Problems(null);
  const path = resolvePath(typed, cwd, env);
  const prompt = new Files(problems).readPrompt(path, { name: "--prompt-file", line: null });
  problems.throwIfAny();
  return prompt;
}

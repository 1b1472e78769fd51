import { writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { codeOf, messageOf, type PanewardError, refusal, usageError } from "../../core/errors.js";
import { harmlessLine } from "../../core/plain-text.js";
import { quoteCommand } from "../../core/quote.js";
import { BUILT_IN_AGENTS } from "../../core/team.js";
import { findProgram } from "../../os/find-program.js";
import { PLACEHOLDER } from "../../team/project/step.js";
import { starterTeam } from "../../team/starter.js";
import { teamFileIn } from "../../team/team-file.js";
import { type Invocation, report } from "../invocation.js";

function alreadyThere(file: string): PanewardError {
  const remedy = "Edit it, or name a new file, as in: paneward init other.yaml";
  return refusal("file_exists", `${file} already exists, and is left as it is.`, remedy);
}

export default function init(invocation: Invocation): number {
  const { args, cwd, env } = invocation;
  // A new team.yaml would hide a team.yml or team.json.
  const existing = args.length === 0 ? teamFileIn(cwd) : undefined;
  if (existing !== undefined) throw alreadyThere(existing);
  const file = args[0] ?? "team.yaml";
  if (!/\.ya?ml$/i.test(file)) {
    const message = `init writes YAML, so the file's name must end in .yaml or .yml, and ${file} does not.`;
    throw usageError("bad_file_name", message, "paneward init team.yaml");
  }

  const path = resolve(cwd, file);
  const agents = BUILT_IN_AGENTS.filter((name) => findProgram(name, cwd, env.PATH) !== null);
  const text = starterTeam(dirname(path), agents);
  try {
    writeFileSync(path, text, { flag: "wx" });
  } catch (error) {
    if (codeOf(error) === "EEXIST") throw alreadyThere(file);
    const remedy = "Name a file in a folder that exists, and that you may write to.";
    throw refusal("cannot_write", `Cannot write ${file}: ${messageOf(error)}.`, remedy);
  }
  return report(
    invocation,
    { file: path, agents },
    harmlessLine(`Wrote ${file}. Agents found: ${agents.join(", ") || "none"}.`),
    ...(text.includes(PLACEHOLDER) ? [`Replace each "${PLACEHOLDER} …" in it: those commands fail.`] : []),
    harmlessLine(`Look it over, then: ${quoteCommand(["paneward", "run", ...args])}`),
  );
}

import { writeFileSync } from "node:fs";
import { brokenInvariant } from "../../core/errors.js";
import { resultOf } from "../../core/reopening.js";
import { toArgv } from "../../core/team.js";
import { attemptFile } from "../../journal/layout.js";
import { writeHandover } from "../handover.js";
import type { StepCommand } from "./command.js";

export const check: StepCommand = ({ store, settingOf }, subject) => {
  const { task, attempt, spec } = subject;
  if (!spec.check) throw brokenInvariant(`Task ${spec.id} is to be checked, and has no check`);
  const result = resultOf(task);
  const resultFile = attemptFile(store.runDir, attempt, "check.result");
  writeFileSync(resultFile, result ? store.read(result) : "", { mode: 0o600 });
  // It gets what a headless command would, and so none of the variables of an agent's account.
  const asCommand = { ...subject, attempt: { ...attempt, agent: null }, spec: { ...spec, tty: false } };
  const { cwd, env } = settingOf(asCommand);
  return {
    argv: toArgv(spec.check.run, spec.shell),
    cwd,
    env: { ...env, ...writeHandover(store, subject), PANEWARD_RESULT: resultFile },
    timeoutMs: spec.check.timeoutMs,
  };
};

import { writeFileSync } from "node:fs";
import { brokenInvariant } from "../../core/errors.js";
import { resultOf } from "../../core/reopening.js";
import { toArgv } from "../../core/team.js";
import { attemptFile } from "../../journal/layout.js";
import type { Setting } from "../agent-effects.js";
import type { Subject } from "../context.js";
import { writeHandover } from "../handover.js";
import { type SettingContext, settingOf } from "../setting.js";
import type { StepCommand } from "./command.js";

/** A check gets the folder and variables of a headless command, and so none of the variables of an agent's account. */
export function checkSetting(context: SettingContext, subject: Omit<Subject, "signal">): Setting {
  const { store } = context;
  const { task, attempt, spec } = subject;
  const result = resultOf(task);
  const resultFile = attemptFile(store.runDir, attempt, "check.result");
  writeFileSync(resultFile, result ? store.read(result) : "", { mode: 0o600 });
  const { cwd, env } = settingOf(context, {
    attempt: { ...attempt, agent: null },
    spec: { ...spec, tty: false },
  });
  return { cwd, env: { ...env, ...writeHandover(store, subject), PANEWARD_RESULT: resultFile } };
}

export const check: StepCommand = (context, subject) => {
  const { spec } = subject;
  if (!spec.check) throw brokenInvariant(`Task ${spec.id} is to be checked, and has no check`);
  return {
    argv: toArgv(spec.check.run, spec.shell),
    ...checkSetting(context, subject),
    timeoutMs: spec.check.timeoutMs,
  };
};

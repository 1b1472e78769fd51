import { brokenInvariant } from "../../core/errors.js";
import { toArgv } from "../../core/team.js";
import { settingOf } from "../setting.js";
import type { StepCommand } from "./command.js";

/** Tries ten times a second at first, and after five seconds twice a second. */
const LOOP = 'n=0; until "$@"; do n=$((n + 1)); if [ $n -lt 50 ]; then sleep 0.1; else sleep 0.5; fi; done';

export const ready: StepCommand = (context, subject) => {
  const { spec } = subject;
  if (!spec.ready) throw brokenInvariant(`Task ${spec.id} is to be waited for, and is no service`);
  const { cwd, env } = settingOf(context, { ...subject, spec: { ...spec, tty: false } });
  const argv = ["/bin/sh", "-c", LOOP, "ready", ...toArgv(spec.ready.run, spec.shell)];
  return { argv, cwd, env, timeoutMs: spec.ready.timeoutMs };
};

import { toArgv } from "../../core/team.js";
import { attemptFile } from "../../journal/layout.js";
import type { SetUpOrder } from "../../workspace/set-up.js";
import { workplaceEnv, workplaceOf } from "../follow-up.js";
import { portOf } from "../ports.js";
import type { StepCommand } from "./command.js";

export const setup: StepCommand = (context, { attempt, spec }, problemFile) => {
  const { runDir, runId } = context.store;
  const order: SetUpOrder = {
    ...{ runDir, runId, taskId: spec.id },
    argv: toArgv(spec.worktree?.setup ?? [], spec.shell),
    log: attemptFile(runDir, attempt, "setup.log"),
  };
  const inherited = workplaceEnv(runDir, workplaceOf(context, spec), context.env());
  return {
    argv: [...context.paneward, "step", "setup", problemFile, JSON.stringify(order)],
    cwd: "/",
    env: {
      ...inherited,
      ...spec.env,
      PANEWARD_TASK_ID: spec.id,
      PANEWARD_PORT: String(portOf(context.store, spec.id, context.env())),
    },
    timeoutMs: spec.timeoutMs,
  };
};

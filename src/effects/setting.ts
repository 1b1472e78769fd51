import type { Setting } from "./agent-effects.js";
import type { RunnerContext, Subject } from "./context.js";
import { workplaceEnv, workplaceOf } from "./follow-up.js";
import { portVariables } from "./ports.js";
import { fitToTerminal } from "./terminal-env.js";
import { workerEnv } from "./worker-env.js";

export type SettingContext = Pick<RunnerContext, "store" | "specs" | "env" | "binFolder">;

/** The folder and the variables of an attempt's worker. */
export function settingOf(
  context: SettingContext,
  { attempt, spec }: Pick<Subject, "attempt" | "spec">,
): Setting {
  const { store, env, binFolder } = context;
  const agentEnv = attempt.agent ? store.setup.team.agents[attempt.agent.name]?.env : undefined;
  const workplace = workplaceOf(context, spec);
  const { cwd } = workplace;
  const inherited = workplaceEnv(store.runDir, workplace, env());
  const own = { ...spec.env, ...agentEnv, ...portVariables(store, spec.id, inherited) };
  return {
    cwd,
    env: workerEnv(
      store,
      attempt,
      cwd,
      binFolder,
      fitToTerminal(inherited, own, spec.tty || Boolean(attempt.agent?.attended)),
    ),
  };
}

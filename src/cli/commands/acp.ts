import { runClient } from "../../agents/acp/client.js";
import { readOrder } from "../../agents/acp/order.js";
import { ATTEMPT_DIR_VARIABLE, readPlan } from "../../agents/plan.js";
import { AGENTS } from "../../agents/registry.js";
import { refusal } from "../../core/errors.js";
import { EXIT, type Invocation } from "../invocation.js";

/** Keeps the agent from starting a second client in its own session. */
const CLIENT_VARIABLE = "PANEWARD_ACP_CLIENT";

/** The worker of an agent that speaks ACP. It is in no help text, since nobody else has a use for it. */
export default async function acp({ env }: Invocation): Promise<number> {
  const attemptDir = env[ATTEMPT_DIR_VARIABLE] ?? "";
  const plan = attemptDir === "" ? null : readPlan(attemptDir);
  const loadDialect = plan && plan.adapter !== "command" && AGENTS[plan.adapter].loadDialect;
  if (!plan || !loadDialect || env[CLIENT_VARIABLE] === attemptDir)
    throw refusal("not_a_hook", "Only paneward itself starts this command.", "paneward --help");
  const start = {
    order: readOrder(attemptDir),
    plan,
    attemptDir,
    env: { ...env, [CLIENT_VARIABLE]: attemptDir },
  };
  const terminal = plan.interactive
    ? new (await import("../talk/agent-terminal.js")).AgentTerminal(start)
    : null;
  const isWell = await runClient(start, (await loadDialect()).dialect, terminal);
  // A request that waits for a runner would keep this process alive.
  await new Promise((resolve) => process.stdout.write("", resolve));
  process.exit(isWell ? EXIT.success : EXIT.failed);
}

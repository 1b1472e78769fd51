import { PanewardError, usageError } from "../../core/errors.js";
import type { Environment } from "../../core/team.js";
import { awaitLock } from "../../os/file-lock.js";
import { writeWhole } from "../../os/files.js";
import { EXIT, type Invocation } from "../invocation.js";

type Program = (order: never, env: Environment) => Promise<unknown>;

const PROGRAMS: Record<string, () => Promise<Program>> = {
  prepare: async () => (await import("../../workspace/prepare.js")).prepareWorktree,
  setup: async () => (await import("../../workspace/set-up.js")).setUpWorktree,
  land: async () => (await import("../../workspace/landing/step.js")).landAsStep,
  mend: async () => (await import("../../workspace/landing/mend.js")).mendLanding,
};

/** The command that the keeper runs for paneward's own steps. It is left out of the help, since nobody else uses it. */
export default async function step({
  args: [name = "", problemFile = "", order = ""],
  env,
}: Invocation): Promise<number> {
  if (name === "lock") {
    awaitLock(0);
    return EXIT.success;
  }
  const load = Object.hasOwn(PROGRAMS, name) ? PROGRAMS[name] : undefined;
  if (!load) throw usageError("bad_usage", "This command is for paneward's keeper.", "paneward --help");
  try {
    await (await load())(JSON.parse(order) as never, env);
    return EXIT.success;
  } catch (error) {
    if (error instanceof PanewardError) writeWhole(problemFile, JSON.stringify(error));
    throw error;
  }
}

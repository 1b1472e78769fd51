import { PanewardError, usageError } from "../../core/errors.js";
import type { Environment } from "../../core/team.js";
import { writeWhole } from "../../os/files.js";
import { prepareWorktree } from "../../workspace/prepare.js";
import { setUpWorktree } from "../../workspace/set-up.js";
import { EXIT, type Invocation } from "../invocation.js";

const PROGRAMS: Record<string, (order: never, env: Environment) => Promise<void>> = {
  prepare: prepareWorktree,
  setup: setUpWorktree,
};

/** What the keeper runs for the steps that are paneward's own. It is in no help text, since nobody else has a use for it. */
export default async function step({
  args: [name = "", problemFile = "", order = ""],
  env,
}: Invocation): Promise<number> {
  const program = Object.hasOwn(PROGRAMS, name) ? PROGRAMS[name] : undefined;
  if (!program) throw usageError("bad_usage", "This command is for paneward's keeper.", "paneward --help");
  try {
    await program(JSON.parse(order) as never, env);
    return EXIT.success;
  } catch (error) {
    if (error instanceof PanewardError) writeWhole(problemFile, JSON.stringify(error));
    throw error;
  }
}

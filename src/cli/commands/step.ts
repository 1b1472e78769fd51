import { messageOf, PanewardError, refusal, usageError } from "../../core/errors.js";
import type { Environment } from "../../core/team.js";
import { isDiskFull } from "../../journal/append.js";
import { EXIT_NO_ROOM } from "../../keeper/protocol.js";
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

/** Tells the keeper why the step has failed, if that is known. Gives false if the disk has no room for it. */
function leaveProblem(problemFile: string, error: unknown): boolean {
  const noRoom = { code: "disk_full", message: `The disk is full (${messageOf(error)}).`, remedy: "" };
  const problem = error instanceof PanewardError ? error : isDiskFull(error) && noRoom;
  try {
    if (problem) writeWhole(problemFile, JSON.stringify(problem));
    return true;
  } catch (failure) {
    if (isDiskFull(failure)) return false;
    throw failure;
  }
}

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
    if (!leaveProblem(problemFile, error)) return EXIT_NO_ROOM;
    // The step's log gets only the cause. The remedy is shown with the task, and only if the task ends with this error.
    throw error instanceof PanewardError ? refusal(error.code, error.message, "") : error;
  }
}

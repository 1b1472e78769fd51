import { existsSync } from "node:fs";
import * as z from "zod/mini";
import { usageError } from "../core/errors.js";
import { runEvent } from "../core/events/draft.js";
import { LIMITS } from "../core/limits.js";
import type { Environment } from "../core/team.js";
import { setupFile } from "../journal/layout.js";
import { lockHolder } from "../journal/lock.js";
import { RunStore } from "../journal/store.js";
import { whereaboutsOf } from "./caller.js";
import { CONTROLLER_OPTIONS, checkOptions } from "./check-options.js";
import type { ControllerOptions, SurfaceController } from "./controller-types.js";
import { checkDriveOptions } from "./drive.js";
import { Run } from "./run.js";
import { RunController } from "./run-controller.js";
import { startRun } from "./start-run.js";

function runDirOf(snapshot: unknown): string {
  const attempts = z.array(z.tuple([z.string(), z.int()]));
  const shape = z.object({ format: z.literal(1), runDir: z.string(), told: attempts, drained: attempts });
  const runDir = shape.safeParse(snapshot).data?.runDir;
  const remedy = "Pass what snapshot() gave, unchanged, or leave it out to start afresh.";
  if (runDir === undefined) throw usageError("bad_snapshot", "That is not a controller's snapshot.", remedy);
  if (existsSync(setupFile(runDir))) return runDir;
  throw usageError("unknown_run", `The snapshot's run is no longer in ${runDir}.`, remedy);
}

async function takeUp({ snapshot, surface }: ControllerOptions, env: Environment): Promise<Run> {
  checkDriveOptions({ surface });
  const store = new RunStore(runDirOf(snapshot));
  const { open, cancelling } = store.state;
  if (!store.setup.open) {
    throw usageError("bad_snapshot", `Run ${store.runId} is no controller's.`, "Open it with openRun.");
  }
  // If a runner is alive, the run belongs to another process, and `resume` refuses it below.
  if ((!open || cancelling) && !lockHolder(store.runDir, "runner"))
    store.append([runEvent("run.reopened", {})]);
  const run = new Run(store.runDir, env);
  await run.resume({ surface });
  return run;
}

/** Starts a controller in this process. It holds the process open until `close` or `leave`. */
export async function createSurfaceController(options: ControllerOptions = {}): Promise<SurfaceController> {
  checkOptions("createSurfaceController", options, CONTROLLER_OPTIONS);
  const { snapshot, surface, runId, cwd, env, stateDir, ...settings } = options;
  const where = whereaboutsOf({ cwd, env, stateDir });
  const run =
    snapshot === undefined
      ? await startRun({
          ...where,
          surface,
          runId,
          team: settings,
          keepOpen: true,
          concurrency: LIMITS.tasks,
        })
      : await takeUp(options, where.env);
  return new RunController(run, where.env, snapshot);
}

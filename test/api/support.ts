import { spawn } from "node:child_process";
import { onTestFinished } from "vitest";
import { createSurfaceController, startRun } from "../../dist/index.js";

/** The built library: it finds the keeper and the view beside itself. */
export const LIBRARY = new URL("../../dist/index.js", import.meta.url).href;

const whereabouts = (project) => ({ cwd: project.dir, env: project.env });

/** Starts run r1 in this process. It is cancelled at the end of the test. */
export async function start(project, options) {
  const run = await startRun({ ...whereabouts(project), runId: "r1", ...options });
  onTestFinished(async () => {
    if (run.status().status !== "running") return;
    await run.cancel().catch(() => {});
    await run.wait();
  });
  return run;
}

export async function control(project, options = {}) {
  const controller = await createSurfaceController({ ...whereabouts(project), runId: "r1", ...options });
  onTestFinished(() => controller.close());
  return controller;
}

/** Runs a module in the project. `done` settles when its process has ended by itself. */
export function runModule(project, file, source = null) {
  if (source !== null) project.write(file, source);
  const child = spawn(process.execPath, [file], whereabouts(project));
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (text) => {
      printed[name] += text;
    });
  }
  onTestFinished(() => void child.kill("SIGKILL"));
  return {
    child,
    done: new Promise((resolve) => child.on("close", (code) => resolve({ code, ...printed }))),
  };
}

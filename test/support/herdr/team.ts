import { gate, Project } from "../project.js";

/** A worker that records its pid, and then waits at the gate "end" unless it is headless. */
export const waitsInPane = `echo $$ > $PANEWARD_TASK_ID.pid; [ $PANEWARD_SURFACE = headless ] || ${gate("end")}`;

/** A project whose commands are given in the server's first pane. */
export function projectIn(herdr, team) {
  return new Project(team, { env: herdr.callerEnv });
}

/** Waits until a task's worker, which writes TASK.pid, is running, and gives its pane's id. */
export async function paneOf(project, taskId) {
  await project.written(`${taskId}.pid`);
  return project.events("surface.spawned", { taskId }).at(-1).data.paneId;
}

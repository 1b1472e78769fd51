import type { Environment } from "../../core/team.js";
import { call, tolerate } from "./client.js";

/** The caller's workspace, or else the focused workspace. On a server that has none, a new workspace is made. */
export async function findWorkspace(socket: string, env: Environment, signal: AbortSignal): Promise<string> {
  if (env.HERDR_PANE_ID) {
    // HERDR_WORKSPACE_ID goes stale when the caller's pane is moved.
    const caller = await call(socket, "pane.current", { caller_pane_id: env.HERDR_PANE_ID }, signal).catch(
      tolerate("pane_not_found"),
    );
    if (caller) return caller.pane.workspace_id;
  }
  const { workspaces } = await call(socket, "workspace.list", {}, signal);
  const chosen =
    workspaces.find(({ workspace_id }) => workspace_id === env.HERDR_WORKSPACE_ID) ??
    workspaces.find(({ focused }) => focused) ??
    workspaces[0] ??
    (await call(socket, "workspace.create", { focus: false }, signal)).workspace;
  return chosen.workspace_id;
}

/** The title that marks the pane of a run's dashboard. It holds no character that is special in a tmux format. */
export function dashboardTitle(runId: string): string {
  return `paneward watch ${runId.replace(/[^\w.-]/g, "_")}`;
}

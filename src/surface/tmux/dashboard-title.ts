/** The title by which a run's dashboard makes its pane known. It holds nothing that a tmux format would read. */
export function dashboardTitle(runId: string): string {
  return `paneward watch ${runId.replace(/[^\w.-]/g, "_")}`;
}

import { harmlessLine } from "../../core/plain-text.js";
import type { Pane, PaneLabel } from "../provider.js";
import { commandText } from "./client.js";
import { dashboardTitle } from "./dashboard-title.js";

/** Options of the run's own window. The user's windows and their global options are never touched. */
export function windowCommands(pane: Pane): string[][] {
  const set = (name: string, value: string): string[] => ["set-option", "-w", "-t", pane.id, name, value];
  return [
    set("pane-border-status", "top"),
    set("pane-border-format", " #{?@paneward_border,#{@paneward_border},#{pane_title}} "),
    set("remain-on-exit", "off"),
    set("synchronize-panes", "off"),
  ];
}

export function labelCommands(pane: Pane, { task, status }: PaneLabel): string[][] {
  const name = harmlessLine(task);
  const title = `${name}: ${status}`;
  const set = (option: string, value: string): string[] => [
    "set-option",
    "-p",
    "-t",
    pane.id,
    "--",
    option,
    value,
  ];
  // tmux expands titles and names as formats, in which "#(...)" runs a shell. Text that is read from an option is not
  // expanded again, so the text is passed through an option. A border still reads "#[" as a style, so each "#" is
  // doubled there.
  return [
    set("@paneward_title", title),
    set("@paneward_border", title.replaceAll("#", "##")),
    ["select-pane", "-t", pane.id, "-T", "#{@paneward_title}"],
    ...(pane.data?.ownWindow ? [["rename-window", "-t", pane.id, "#{@paneward_title}"]] : []),
  ];
}

/**
 * Shows a notice in the status line, unless the session's current window has the run's dashboard. The dashboard shows
 * the same news, and tmux stops drawing panes for as long as a notice shows.
 */
export function noticeCommands(pane: Pane, text: string): string[][] {
  const watched = `#{W:#{?window_active,#{P:#{?#{==:#{pane_title},${dashboardTitle(String(pane.data?.runId))}},x,}},}}`;
  const show = ["display-message", "-d", "4000", "-t", pane.id, "#{@paneward_notice}"];
  return [
    ["set-option", "-p", "-t", pane.id, "--", "@paneward_notice", harmlessLine(text).replaceAll("#", "##")],
    ["if-shell", "-F", "-t", pane.id, `#{==:${watched},}`, commandText(show)],
  ];
}

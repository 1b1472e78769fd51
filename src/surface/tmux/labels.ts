import { harmlessLine } from "../../core/plain-text.js";
import type { Pane, PaneLabel } from "../provider.js";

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
  // Titles and names are formats, in which "#(...)" runs a shell. What is read from an option is not
  // expanded again, so the text goes by way of one. A border still reads "#[" as a style unless doubled.
  return [
    set("@paneward_title", title),
    set("@paneward_border", title.replaceAll("#", "##")),
    ["select-pane", "-t", pane.id, "-T", "#{@paneward_title}"],
    ...(pane.data?.ownWindow ? [["rename-window", "-t", pane.id, "#{@paneward_title}"]] : []),
  ];
}

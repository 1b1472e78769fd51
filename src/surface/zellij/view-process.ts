import type { ProcessIdentity } from "../../core/state.js";
import { identify, systemTable } from "../../os/identity.js";
import { zellij } from "./kind.js";

/** The process that a Zellij server has started with this argv, whose last word is unique. */
export function findView(argv: string[]): ProcessIdentity | null {
  const table = systemTable();
  const all = table.all();
  const servers = new Set(all.filter((info) => zellij.isServer(info, table)).map(({ pid }) => pid));
  const view = all.find(({ pid, parent }) => servers.has(parent) && table.argv(pid).at(-1) === argv.at(-1));
  return view ? identify(view.pid, table) : null;
}

/** Whether any pane of the server still runs a program. */
export function runsPrograms(serverPid: number): boolean {
  return systemTable()
    .all()
    .some(({ parent }) => parent === serverPid);
}

import { dirname } from "node:path";
import type { ProcessInfo } from "../../os/table.js";
import type { SurfaceKind } from "../kind.js";
import { callersSessionName, socketRoot } from "./caller.js";

/** Some packages wrap the program, under a name such as `.zellij-wrapped`. */
const isZellij = ({ name }: ProcessInfo): boolean => name.includes("zellij");

export const zellij: SurfaceKind<"zellij"> = {
  name: "zellij",
  variables: /^ZELLIJ(_PANE_ID|_SESSION_NAME)?$/,
  sign: "ZELLIJ",
  isInside: (env) => callersSessionName(env) !== null,
  isServer: (info, table) => isZellij(info) && table.argv(info.pid)[1] === "--server",
  isCallersServer: isZellij,
  ownsTerminal(group, processes) {
    const servers = new Set(processes.filter(isZellij).map(({ pid }) => pid));
    return processes.some((row) => row.foregroundGroup === group && servers.has(row.parent));
  },
  reaches: ({ data }, env) =>
    data?.session === callersSessionName(env) && dirname(String(data.folder)) === socketRoot(env),
};

import type { SurfaceKind } from "../kind.js";
import { herdrSocketPath, isInsideHerdr } from "./socket-path.js";

export const herdr: SurfaceKind<"herdr"> = {
  name: "herdr",
  variables: /^HERDR_\w+$/,
  sign: "HERDR_ENV",
  isInside: isInsideHerdr,
  isServer: ({ pid, name, session }, table) =>
    name === "herdr" && session === pid && table.argv(pid).slice(1, 4).includes("server"),
  isCallersServer: ({ name }) => name.startsWith("herdr"),
  reaches: (pane, env) => pane.data?.socket === herdrSocketPath(env),
};

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../core/team.js";
import { findProgram } from "./find-program.js";
import { INSTALL, installIsIntact, lastingFolder } from "./install.js";

/** The path of Node. An upgrade may have removed the binary that runs this process. */
function nodeProgram(env: Environment): string {
  return existsSync(process.execPath)
    ? process.execPath
    : (findProgram("node", "/", env.PATH) ?? process.execPath);
}

/** The argv that starts one of paneward's own programs at this moment. For later, see `lastingCommand`. */
export function ownProgram(
  name:
    | "paneward.cjs"
    | "runner.cjs"
    | "keeper.cjs"
    | "view.cjs"
    | "emulator.cjs"
    | "shell-reader.cjs"
    | "mcp.cjs"
    | "acp.cjs"
    | "prices.cjs"
    | "temporal-provider.js",
  env = process.env as Environment,
): [string, string] {
  return [nodeProgram(env), join(installIsIntact() ? INSTALL : lastingFolder(env), name)];
}

/** The argv of `paneward` that still works once paneward or Node has been upgraded. */
export function lastingCommand(env: Environment): string[] {
  const folder = lastingFolder(env);
  const script = join(folder, "paneward");
  return existsSync(script) ? ["/bin/sh", script] : [process.execPath, join(folder, "paneward.cjs")];
}

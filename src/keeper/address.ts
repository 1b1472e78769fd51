import { openSync } from "node:fs";
import { join } from "node:path";
import type { RunAddress } from "../core/quote.js";

/** What a keeper is told of its run as it starts. */
export type KeeperAddress = RunAddress & { socketFolder: string };

/** Opens the file that is a keeper's standard error. */
export function openKeeperLog(runDir: string): number {
  return openSync(join(runDir, "keeper.log"), "a", 0o600);
}

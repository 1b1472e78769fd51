import { openSync } from "node:fs";
import { acquireLock } from "../journal/lock.js";
import { native } from "../os/native.js";
import { restOptimiser } from "../os/optimiser.js";
import { moveDescriptor } from "../os/pipe.js";
import { readOrders } from "../os/spares.js";
import { parseObject } from "../wire/lines.js";
import { type KeeperAddress, openKeeperLog } from "./address.js";
import { Keeper } from "./keeper.js";

const [STDIN, STDERR] = [0, 2];

/** A spare is started before its run has a folder, so it gets neither arguments nor a log from whoever starts it. */
function awaitAddress(): KeeperAddress | null {
  // Load the native library early, while the command that started this keeper is still reading the team.
  native();
  const address = parseObject(readOrders()) as KeeperAddress | null;
  if (!address) return null;
  moveDescriptor(openSync("/dev/null", "r"), STDIN);
  moveDescriptor(openKeeperLog(address.runDir), STDERR);
  return address;
}

process.on("SIGHUP", () => {});

const [runDir, runId = "", socketFolder = ""] = process.argv.slice(2);
const run = runDir ? { runDir, runId, socketFolder } : awaitAddress();

// Diagnostics go to a file, whose disk may be full.
process.stderr.on("error", () => {});

if (run && "release" in acquireLock(run.runDir, "keeper")) {
  restOptimiser();
  void new Keeper({ runDir: run.runDir, runId: run.runId }, run.socketFolder, () => process.exit(0)).start();
}

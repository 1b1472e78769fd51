import { acquireLock } from "../journal/lock.js";
import { restOptimiser } from "../os/optimiser.js";
import { Keeper } from "./keeper.js";

const [runDir = "", runId = "", socketFolder = ""] = process.argv.slice(2);

process.on("SIGHUP", () => {});
// Diagnostics go to a file, whose disk may be full.
process.stderr.on("error", () => {});

if ("release" in acquireLock(runDir, "keeper")) {
  restOptimiser();
  void new Keeper({ runDir, runId }, socketFolder, () => process.exit(0)).start();
}

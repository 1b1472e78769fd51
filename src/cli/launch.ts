#!/usr/bin/env node
import { launch } from "../os/launch.js";
import type * as Full from "./main.js";
import type * as Quick from "./quick.js";

// Built as paneward.cjs.

const words = process.argv.slice(2);
const [name, ...args] = words;
const hasOptions = args.some((arg) => arg.startsWith("-"));

if (name === "hook" || (!hasOptions && (name === "done" || (name === "note" && args.length > 0)))) {
  (launch(__filename, "quick") as typeof Quick).runCommand(words);
} else {
  // Starting Node is most of what a new run waits for, so the run's two other processes are started before the
  // command's own code is even read.
  const spares =
    name === "run" || name === "exec"
      ? new (require("../os/spares.js") as typeof import("../os/spares.js")).Spares(
          __dirname,
          process.env as Record<string, string>,
        )
      : undefined;
  (launch(__filename, "paneward") as typeof Full).runCommand(words, spares);
}

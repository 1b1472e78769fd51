#!/usr/bin/env node
import { launch } from "../os/launch.js";
import { Spares } from "../os/spares.js";
import type * as Program from "./main.js";

// Built as paneward.cjs. Starting Node is most of what a new run waits for, so the run's two other processes are
// started before the command's own code is even read.

const startsRun = ["run", "exec"].includes(process.argv[2] ?? "");
const spares = startsRun ? new Spares(__dirname, process.env as Record<string, string>) : undefined;
(launch(__filename) as typeof Program).runCommand(spares);

import { check } from "./check.js";
import { externalJob } from "./job.js";
import { land } from "./land.js";
import { prepare, setup } from "./prepare.js";
import { service } from "./service.js";
import type { Step } from "./step.js";
import { vouch } from "./vouch.js";
import { worker } from "./worker.js";

/** The kinds of step, in order. An attempt goes through those that are part of its task. */
export const STEPS: readonly Step[] = [prepare, setup, worker, service, externalJob, check, vouch, land];

import { check } from "./check.js";
import { externalJob } from "./job.js";
import { land } from "./land.js";
import { prepare, setup } from "./prepare.js";
import { service } from "./service.js";
import type { Step } from "./step.js";
import { vouch } from "./vouch.js";
import { worker } from "./worker.js";

/** An attempt is those of these steps that are part of its task, in this order. */
export const STEPS: readonly Step[] = [prepare, setup, worker, service, externalJob, check, vouch, land];

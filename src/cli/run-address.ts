import type { Run } from "../api/run.js";
import type { RunAddress } from "../core/quote.js";

export const addressOf = ({ id, dir }: Run): RunAddress => ({ runId: id, runDir: dir });

import type { CommandSpec } from "../command-spec.js";
import { HOUSEKEEPING_COMMANDS } from "./housekeeping.js";
import { INBOX_COMMANDS } from "./inbox.js";
import { MACHINE_COMMANDS } from "./machines.js";
import { READING_COMMANDS } from "./reading.js";
import { REVIEW_COMMANDS } from "./review.js";
import { RUN_COMMANDS } from "./runs.js";
import { TALK_COMMANDS } from "./talk.js";
import { TEAM_FILE_COMMANDS } from "./team-files.js";
import { WORKER_COMMANDS } from "./workers.js";

/** Every command, under its heading in `paneward --help`. */
export const COMMAND_GROUPS: Record<string, CommandSpec[]> = {
  "Talk to an agent:": TALK_COMMANDS,
  "Review and land a task's work:": REVIEW_COMMANDS,
  "Write a team:": TEAM_FILE_COMMANDS,
  "Run a team:": RUN_COMMANDS,
  "Look at a run:": READING_COMMANDS,
  "Answer and steer workers:": INBOX_COMMANDS,
  "Housekeeping:": HOUSEKEEPING_COMMANDS,
  "Many machines:": MACHINE_COMMANDS,
  "For workers:": WORKER_COMMANDS,
};

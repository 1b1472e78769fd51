import type { BackgroundWait } from "./agent-signals.js";
import type { Attendance } from "./attendance.js";
import type { Payload, Session } from "./state.js";
import type { Usage } from "./usage.js";

/** What the journal knows of an attempt's coding agent. */
export interface AgentRun {
  name: string;
  session: Session | null;
  usage: Usage | null;
  /** How many model calls `usage` covers, and how many of them came in after a budget was spent. */
  calls: number;
  lateCalls: number;
  canary: boolean;
  replied: boolean;
  /** A person has typed into the session, so it ends when they say. */
  takenOver: boolean;
  /** It runs its own UI for a person, with or without a pane. */
  attended: Attendance | null;
  /** Its session has had no prompt in this attempt. */
  unprompted: boolean;
  /** It was started silent, and has been prompted since. */
  hasWorked: boolean;
  /** The API error that ended its last turn, and was left to its person. */
  error: string | null;
  /** What its last finished turn said. */
  answer: Payload | null;
  interrupted: boolean;
  dialog: string | null;
  /** The last turn's end, until another turn begins. */
  turn: { result: Payload; backgroundTasks: number; wait: BackgroundWait | null } | null;
  /** The highest number that a turn's end has had. */
  lastTurn: number;
  /** Its API error came while the account was cooling down, and so counts as no recovery. */
  excused: boolean;
}

export function newAgentRun(name: string, canary: boolean, attended: Attendance | null): AgentRun {
  return {
    name,
    session: null,
    usage: null,
    calls: 0,
    lateCalls: 0,
    canary,
    replied: false,
    takenOver: false,
    attended,
    unprompted: attended === "silent",
    hasWorked: false,
    error: null,
    answer: null,
    interrupted: false,
    dialog: null,
    turn: null,
    lastTurn: 0,
    excused: false,
  };
}

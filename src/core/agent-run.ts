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
  /** A person has typed into the session, so the attempt ends only when that person says so. */
  takenOver: boolean;
  /** Set when the agent runs its own UI for a person, with or without a pane. */
  attended: Attendance | null;
  /** The agent's session has had no prompt in this attempt. */
  unprompted: boolean;
  /** The agent has begun a turn in this attempt. This matters for an agent that was started with no prompt. */
  hasWorked: boolean;
  /** The API error that ended the agent's last turn. The person at the keyboard is left to deal with the error. */
  error: string | null;
  /** The answer that the agent gave in its last finished turn. */
  answer: Payload | null;
  interrupted: boolean;
  dialog: string | null;
  /** How the last turn ended. Null again once another turn begins. */
  turn: { result: Payload; backgroundTasks: number; wait: BackgroundWait | null } | null;
  /** The highest turn number that has been reported as ended. A repeated report of that turn is ignored. */
  lastTurn: number;
  /** The agent's API error came while the account was cooling down, so the error uses up no recovery attempt. */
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

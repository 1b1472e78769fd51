import type { BackgroundWait } from "./agent-signals.js";
import type { Payload, Session } from "./state.js";
import type { Usage } from "./usage.js";

/** What the journal knows of an attempt's coding agent. */
export interface AgentRun {
  name: string;
  session: Session | null;
  usage: Usage | null;
  canary: boolean;
  replied: boolean;
  /** A person has typed into the session, so it ends when they say. */
  takenOver: boolean;
  interrupted: boolean;
  dialog: string | null;
  /** The last turn's end, until another turn begins. */
  turn: { result: Payload; backgroundTasks: number; wait: BackgroundWait | null } | null;
  /** The highest number that a turn's end has had. */
  lastTurn: number;
  /** Its API error came while the account was cooling down, and so spends no budget. */
  excused: boolean;
}

export function newAgentRun(name: string, canary: boolean): AgentRun {
  return {
    name,
    session: null,
    usage: null,
    canary,
    replied: false,
    takenOver: false,
    interrupted: false,
    dialog: null,
    turn: null,
    lastTurn: 0,
    excused: false,
  };
}

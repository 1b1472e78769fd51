export interface ProcessInfo {
  pid: number;
  parent: number;
  /** Its process session, or its process group where the system does not tell sessions. */
  session: number;
  /** The process group in the foreground of its terminal, if it has one. */
  foregroundGroup: number | null;
  /** Tells this process from a later one with the same pid. */
  startTime: string;
  name: string;
}

/** The system's live processes. Zombies are dead, and are left out. */
export interface ProcessTable {
  boot(): string;
  get(pid: number): ProcessInfo | null;
  all(): ProcessInfo[];
  /** The processes started since `pid` was, where that is much cheaper to tell than `all`; else null. */
  since(pid: number): ProcessInfo[] | null;
  /** Whether a process's environment holds the text. */
  carries(pid: number, text: string): boolean;
  argv(pid: number): string[];
}

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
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
  /**
   * Calls `see` for each process as soon as it is read. With `firstPid`, processes that started before that pid may be
   * left out. Returns true if it is certain that no process slipped past by forking and exiting meanwhile.
   */
  visit(firstPid: number | null, see: (info: ProcessInfo) => void): boolean;
  /** Whether a process's environment holds the text. The system hides some processes' environment. */
  carries(pid: number, text: string): boolean;
  /** A process's limit on file locks, where the system has one and it is set. */
  lockLimit(pid: number): bigint | null;
  /** A process's arguments, each with a NUL after it. */
  commandLine(pid: number): Buffer;
  argv(pid: number): string[];
}

export function wordsOf(commandLine: Buffer): string[] {
  return commandLine.toString().split("\0").slice(0, -1);
}

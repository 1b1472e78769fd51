import { linkSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Environment } from "../../core/team.js";
import { type PaneRow, parseFocusedPanes, parsePanes, parseTabs, type TabRow } from "./listings.js";
import { failureOf, type Printed, runProgram } from "./program.js";
import { isRunning, type Session, socketOf } from "./session.js";
import { SharedCall } from "./shared-call.js";
import { Turns } from "./turns.js";

// A healthy server drops a few calls in a hundred, and more when calls overlap. A dropped call either says that
// there is no session, and has done nothing, or exits 0 in silence, and has done its work. A call may
// also get the answer to an earlier one that was given up.

const MOST_TRIES = 8;
const NOT_SENT = /^(There is no active session|No session named|Session .* not found)/;
const LINK_NAME = "s";

/** Calls the `zellij` program for one session. */
export class Client {
  readonly session: Session;
  readonly #env: Environment;
  readonly #turns = new Turns();
  readonly #linkFolders = new Set<string>();

  // These two have short deadlines, so they wait for no turn.
  readonly tabs = new SharedCall<TabRow[]>((signal) =>
    this.#read(["list-tabs", "--json"], parseTabs, signal),
  );
  readonly focusedPanes = new SharedCall<string[]>((signal) =>
    this.#read(["list-clients"], parseFocusedPanes, signal),
  );

  constructor(session: Session, env: Environment) {
    this.session = session;
    this.#env = env;
  }

  /**
   * The program asks every socket in its folder before it does anything, so one stopped session would hang calls
   * to all. Each call therefore gets a folder with only our socket in it. A symbolic link would not be seen.
   */
  async #runAlone(args: string[], signal: AbortSignal): Promise<Printed> {
    const { name, folder } = this.session;
    const socket = socketOf(this.session);
    if (!socket || !isRunning(this.session)) throw new Error(`The Zellij session ${name} has ended.`);
    const root = mkdtempSync(join(dirname(folder), "pw-"));
    this.#linkFolders.add(root);
    try {
      mkdirSync(join(root, basename(folder)));
      linkSync(socket, join(root, basename(folder), LINK_NAME));
      return await runProgram(["zellij", ...args], { ...this.#env, ZELLIJ_SOCKET_DIR: root }, signal);
    } finally {
      this.#linkFolders.delete(root);
      rmSync(root, { recursive: true, force: true });
    }
  }

  async #read<T>(action: string[], parse: (text: string) => T | null, signal: AbortSignal): Promise<T> {
    for (let tries = 1; ; tries++) {
      const printed = await this.#runAlone(["--session", LINK_NAME, "action", ...action], signal);
      const answer = parse(printed.stdout);
      if (answer !== null) return answer;
      if (tries === MOST_TRIES) throw failureOf(printed);
    }
  }

  #change(args: string[], signal: AbortSignal): Promise<string> {
    return this.#turns.take(signal, async () => {
      for (let tries = 1; ; tries++) {
        const printed = await this.#runAlone(args, signal);
        if (printed.exitCode === 0) return printed.stdout;
        if (tries === MOST_TRIES || !NOT_SENT.test(printed.stderr || printed.stdout))
          throw failureOf(printed);
      }
    });
  }

  panes(signal: AbortSignal): Promise<PaneRow[]> {
    return this.#turns.take(signal, () => this.#read(["list-panes", "--json", "--all"], parsePanes, signal));
  }

  /** Sends an action once, and gives what it prints. That may be nothing, although it was done. */
  act(action: string[], signal: AbortSignal): Promise<string> {
    return this.#change(["--session", LINK_NAME, "action", ...action], signal);
  }

  async endSession(signal: AbortSignal): Promise<void> {
    await this.#change(["kill-session", LINK_NAME], signal);
  }

  /** The process may exit before its last calls have settled. */
  dispose(): void {
    for (const root of this.#linkFolders) rmSync(root, { recursive: true, force: true });
  }
}

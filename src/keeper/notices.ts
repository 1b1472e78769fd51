import { randomBytes } from "node:crypto";
import { closeSync, existsSync, openSync } from "node:fs";
import { Socket } from "node:net";
import { messageOf } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import type { Children, Exit } from "../os/children.js";
import { identify, systemTable } from "../os/identity.js";
import { withMarker } from "../os/marks.js";
import { openPipe } from "../os/pipe.js";
import { after } from "../os/timer.js";
import { ProcessTree } from "../os/tree.js";
import { isSurfaceServer } from "../surface/servers.js";

const DEADLINE_MS = 10_000;

/** One run of the team's `notify` command. */
export interface Notice {
  argv: string[];
  cwd: string;
  env: Environment;
  /** Goes to the command's stdin as a line of JSON. A payload with no `ts` gets the time at which it is sent. */
  payload: object;
}

/** Runs `notify` commands one at a time, in order. The keeper has them, so that they outlive the runner. */
export class Notices {
  readonly #children: Children;
  #last: Promise<unknown> = Promise.resolve();
  #queued = 0;
  /**
   * Notices with a lower number are dropped. This is set after a command has hung, since a queue of hanging commands
   * would hold up the run's end.
   */
  #firstWanted = 0;

  constructor(children: Children) {
    this.#children = children;
  }

  /** Gives what went wrong, or null. */
  send(notice: Notice): Promise<string | null> {
    const number = ++this.#queued;
    const sent = this.#last
      .then(() => (number < this.#firstWanted ? null : this.#run(notice)))
      .catch(messageOf);
    this.#last = sent;
    return sent;
  }

  settled(): Promise<unknown> {
    return this.#last;
  }

  #start({ argv, cwd, env, payload }: Notice, marker: string, onExit: (exit: Exit) => void): number {
    const { readFd, writeFd } = openPipe();
    const input = new Socket({ fd: writeFd, readable: false }).on("error", () => {});
    input.write(`${JSON.stringify({ ts: new Date().toISOString(), ...payload })}\n`, () => input.destroy());
    const nowhere = openSync("/dev/null", "w");
    try {
      const fds = { 0: readFd, 1: nowhere, 2: nowhere };
      const place = existsSync(cwd) ? cwd : "/";
      return this.#children.spawn({ argv, cwd: place, env: withMarker(env, marker), fds, marker }, onExit);
    } finally {
      for (const fd of [readFd, nowhere]) closeSync(fd);
    }
  }

  async #run(notice: Notice): Promise<string | null> {
    const marker = `pw${randomBytes(12).toString("hex")}`;
    let settle: (exit: Exit | null) => void = () => {};
    const leader = identify(this.#start(notice, marker, (exit) => settle(exit)));
    const tree = new ProcessTree(systemTable(), { marker, leader, trust: "started" }, isSurfaceServer);
    const cancelDeadline = after(DEADLINE_MS, () => settle(null));
    const exit = await new Promise<Exit | null>((resolve) => {
      settle = resolve;
    });
    cancelDeadline();
    if (exit)
      return exit.exitCode === 0 ? null : `It ended with ${exit.signal ?? `exit code ${exit.exitCode}`}.`;
    this.#firstWanted = this.#queued;
    await tree.end(0);
    return `It timed out after ${DEADLINE_MS / 1000} s.`;
  }
}

import { closeSync, openSync } from "node:fs";
import type { Environment } from "../core/team.js";
import type { Children, Exit } from "../os/children.js";
import { openPipe } from "../os/pipe.js";
import { PLATFORM } from "../os/platform.js";
import type { SpawnRequest } from "../os/spawn.js";
import type { Size } from "../os/terminal.js";
import { handOver, underStayingLeader } from "./keep-children.js";
import { type OnOutput, OutputSource } from "./output.js";
import type { WorkerSpec } from "./protocol.js";
import { Pty } from "./pty.js";
import { whyUnstartable } from "./start-failure.js";

/** A descriptor number above those that scripts use for themselves. */
const LOCK_FD = 12;

export interface ChildOptions {
  spec: Pick<WorkerSpec, "argv" | "cwd" | "marker"> &
    Partial<Pick<WorkerSpec, "stdinFile" | "stdoutFile" | "keepChildren">>;
  env: Environment;
  /** The size of the process's terminal. Null means that it gets pipes. */
  terminal: Size | null;
  /** A lock that the process is to hold too. */
  lockFd?: number | undefined;
  onOutput: OnOutput;
  /** Gets stdout in place of `onOutput`, when the spec asks for a copy of it. */
  onStdout: OnOutput;
  onExit: (exit: Exit) => void;
}

/** An attempt's first process, with the pipes or the pty that it prints to. */
export class Child {
  readonly pid: number;
  readonly pty: Pty | null = null;
  readonly #children: Children;
  readonly #sources: OutputSource[] = [];
  /**
   * For a staying leader (see `underStayingLeader`): the pipe on which it reports its command's exit, and the pipe
   * whose closing lets it exit.
   */
  #leader: { report: OutputSource; stayFd: number } | null = null;
  #exited = false;

  constructor(children: Children, { spec, env, terminal, lockFd, onOutput, onStdout, onExit }: ChildOptions) {
    this.#children = children;
    const exited = (exit: Exit): void => {
      if (this.#exited) return;
      this.#exited = true;
      onExit(exit);
    };
    /** The descriptors for the child, which are closed in this process once the child has them. */
    const lent: number[] = [];
    const lend = (fd: number): number => lent[lent.push(fd) - 1] as number;
    const pipeTo = (onBytes: OnOutput): number => {
      const { readFd, writeFd } = openPipe();
      this.#sources.push(new OutputSource(readFd, "pipe", onBytes));
      return lend(writeFd);
    };
    try {
      const staysOn = terminal !== null && spec.keepChildren;
      // If a shell starts the command, a missing program shows only as an exit code. So that is checked first.
      const obstacle =
        staysOn || (terminal && !PLATFORM.spawnTakesTerminal) ? whyUnstartable(spec, env) : null;
      if (obstacle) throw new Error(obstacle.message);
      this.pty = terminal && new Pty(terminal, onOutput);
      if (this.pty) this.#sources.push(this.pty.source);
      const output = this.pty?.slaveFd ?? pipeTo(onOutput);
      const fds: SpawnRequest["fds"] = {
        0: this.pty && !spec.stdinFile ? output : lend(openSync(spec.stdinFile ?? "/dev/null", "r")),
        1: spec.stdoutFile ? pipeTo(onStdout) : output,
        2: output,
        [LOCK_FD]: lockFd,
      };
      if (staysOn) {
        fds[3] = pipeTo((code) => exited({ exitCode: Number(String(code)), signal: null }));
        const stay = openPipe();
        fds[4] = lend(stay.readFd);
        this.#leader = { report: this.#sources.pop() as OutputSource, stayFd: stay.writeFd };
      }
      const argv = staysOn ? underStayingLeader(spec.argv) : spec.argv;
      const ownEnv = this.pty ? { GPG_TTY: this.pty.path, ...env } : env;
      this.pid = children.spawn(
        { argv, cwd: spec.cwd, env: ownEnv, fds, terminal: this.pty?.path, marker: spec.marker },
        exited,
      );
    } catch (error) {
      this.close(null);
      throw error;
    } finally {
      for (const fd of lent) closeSync(fd);
    }
  }

  /** Whether the command has exited. If the exit had not been noticed yet, `onExit` is called first. */
  hasExited(): boolean {
    this.#leader?.report.drain();
    this.#children.reap();
    return this.#exited;
  }

  /** Holds the worker's output back, or lets it flow again. */
  hold(held: boolean): void {
    for (const source of this.#sources) held ? source.pause() : source.resume();
  }

  /** Takes in what has been printed so far. */
  drain(): void {
    for (const source of this.#sources) source.drain();
  }

  /** Lets a staying leader exit once its command has exited. */
  dismissLeader(): void {
    this.#leader?.report.close();
    if (this.#leader) closeSync(this.#leader.stayFd);
    this.#leader = null;
  }

  /**
   * Reads the last output. With `keptLog`, processes that still hold the pipes or the pty go on printing to that log.
   */
  close(keptLog: string | null): void {
    this.pty?.releaseSlave();
    for (const source of this.#sources.splice(0)) {
      const stayFd = source === this.pty?.source ? this.#leader?.stayFd : undefined;
      try {
        if (!source.drain() && keptLog !== null) handOver(this.#children, source.fd, keptLog, stayFd);
      } catch (error) {
        // The kept children lose their output, and the attempt must end all the same.
        console.error(error);
      }
      source.close();
    }
    this.dismissLeader();
  }
}

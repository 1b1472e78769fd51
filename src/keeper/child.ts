import { closeSync, existsSync } from "node:fs";
import { constants } from "node:os";
import { refusal } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { findProgram } from "../os/find-program.js";
import { JOB_CONTROL } from "./keep-children.js";
import type { OnOutput } from "./output.js";
import type { Size, WorkerSpec } from "./protocol.js";
import { Pty } from "./pty.js";
import type { Pipe, Spawner } from "./spawner.js";

export interface Exit {
  exitCode: number | null;
  signal: string | null;
}

export interface ChildOptions {
  spec: WorkerSpec;
  env: Environment;
  /** Null means pipes. */
  terminal: Size | null;
  onOutput: OnOutput;
  /** Gets stdout in place of `onOutput`, when the spec asks for a copy of it. */
  onStdout: OnOutput;
  onExit: (exit: Exit) => void;
}

function checkStartable({ argv: [program = ""], cwd }: WorkerSpec, env: Environment): void {
  if (!existsSync(cwd)) throw refusal("cwd_missing", `The folder ${cwd} does not exist.`, "");
  if (findProgram(program, cwd, env.PATH)) return;
  const where = program.includes("/") ? "is missing or not executable" : "was not found on PATH";
  throw refusal("program_missing", `The program "${program}" ${where}.`, "");
}

function wrappedArgv(
  { argv, stdinFile, keepChildren }: WorkerSpec,
  stdout: Pipe | null,
  onPty: boolean,
): string[] {
  const redirects = `${stdinFile ? ' <"$i"' : ""}${stdout ? ' >"$o"' : ""}`;
  const script = onPty && keepChildren ? `${JOB_CONTROL} "$@"${redirects}; exit $?` : `exec "$@"${redirects}`;
  if (script === 'exec "$@"') return argv;
  const names = `paneward_in=$1 paneward_out=$2; shift 2; `;
  const command = names + script.replace("$i", "$paneward_in").replace("$o", "$paneward_out");
  return ["/bin/sh", "-c", command, "sh", stdinFile ?? "", stdout?.path ?? "", ...argv];
}

function ptyExit(code: number, signal: number): Exit {
  if (signal === 0) return { exitCode: code, signal: null };
  const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
  return { exitCode: null, signal: name ?? `signal ${signal}` };
}

/** An attempt's first process, with the pipes or the pty that it prints to. */
export class Child {
  readonly pid: number;
  readonly pty: Pty | null = null;
  readonly #spawner: Spawner;
  readonly #pipes: Pipe[] = [];

  constructor(spawner: Spawner, { spec, env, terminal, onOutput, onStdout, onExit }: ChildOptions) {
    this.#spawner = spawner;
    try {
      const argv = wrappedArgv(spec, spec.stdoutFile ? this.#openPipe(onStdout) : null, terminal !== null);
      // A plain spawn fails by itself, and is asked why only then. Any other would only exit.
      if (terminal || argv !== spec.argv) checkStartable(spec, env);
      if (terminal) {
        const read = (fd: number) => spawner.readPty(fd, onOutput);
        this.pty = new Pty({
          argv,
          cwd: spec.cwd,
          env,
          size: terminal,
          read,
          onExit: (...exit) => onExit(ptyExit(...exit)),
        });
        this.pid = this.pty.pid;
        return;
      }
      const child = spawner.spawn(argv, spec.cwd, env, null, this.#openPipe(onOutput).writeFd);
      child.on("exit", (exitCode, signal) => onExit({ exitCode, signal })).on("error", () => {});
      if (child.pid === undefined) throw new Error(`The system could not start "${spec.argv[0]}".`);
      this.pid = child.pid;
    } catch (error) {
      this.close(null);
      checkStartable(spec, env);
      throw error;
    }
  }

  #openPipe(onOutput: OnOutput): Pipe {
    const pipe = this.#spawner.openPipe(onOutput);
    this.#pipes.push(pipe);
    return pipe;
  }

  #sources() {
    return [...this.#pipes, ...(this.pty ? [this.pty] : [])].map(({ source }) => source);
  }

  /** Holds the worker's output back, or lets it flow again. */
  hold(held: boolean): void {
    for (const source of this.#sources()) held ? source.pause() : source.resume();
  }

  /** Takes in what has been printed so far. */
  drain(): void {
    for (const source of this.#sources()) source.drain();
  }

  /** Reads the last output. With `keptLog`, whatever still holds the worker's end may go on printing there. */
  close(keptLog: string | null): void {
    this.pty?.releaseSlave();
    for (const pipe of this.#pipes) closeSync(pipe.writeFd);
    for (const source of this.#sources()) {
      const abandoned = source.drain();
      if (!abandoned && keptLog !== null) this.#spawner.handOver(source, keptLog);
      const pipe = this.#pipes.find((candidate) => candidate.source === source);
      if (abandoned && pipe && source.open) this.#spawner.recycle(pipe);
      else source.close();
    }
    // A pipe may be another worker's by the time that this one's log asks for more.
    this.#pipes.length = 0;
  }
}

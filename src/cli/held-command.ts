import type { ChildProcess } from "node:child_process";
import { spawn } from "node:child_process";
import {
  closeSync,
  createReadStream,
  existsSync,
  fsyncSync,
  openSync,
  readFileSync,
  readSync,
  writeFile,
  writeFileSync,
} from "node:fs";
import { Socket } from "node:net";
import { constants as system } from "node:os";
import { pipeline } from "node:stream/promises";
import type { BrokerAddress } from "../broker/client.js";
import { codeOf, messageOf, refusal } from "../core/errors.js";
import { formatBytes, LIMITS } from "../core/limits.js";
import type { ProcessIdentity } from "../core/state.js";
import type { Environment } from "../core/team.js";
import { identify, systemTable } from "../os/identity.js";
import { whileMarking, withMarker } from "../os/marks.js";
import { openPipe } from "../os/pipe.js";
import { GRACE_MS, ProcessTree } from "../os/tree.js";
import { isSurfaceServer } from "../surface/servers.js";
import { parseObject } from "../wire/lines.js";
import { tell } from "./own-worker.js";

type Sink = NodeJS.WriteStream & { fd: number };
type Sinks = Record<"stdout" | "stderr", Sink>;

/** More than any pipe holds, so that draining ends even while a background process keeps writing. */
const DRAIN_BYTES = 1024 * 1024;

/** One output of a command, passed on and kept in a file. */
class Tee {
  readonly writer: number;
  readonly #reader: number;
  readonly #stream: Socket;
  readonly #file: number;
  readonly #path: string;
  readonly #sink: Sink;
  #bytes = 0;
  #cut = false;

  constructor(path: string, sink: Sink) {
    ({ readFd: this.#reader, writeFd: this.writer } = openPipe());
    this.#file = openSync(path, "w", 0o600);
    this.#path = path;
    this.#sink = sink;
    // A reader may go away, as after `| head`. That must not end this process before the outcome is recorded.
    sink.removeAllListeners("error").on("error", () => {});
    this.#stream = new Socket({ fd: this.#reader, writable: false }).on("data", (chunk) => this.#take(chunk));
  }

  #take(chunk: Buffer): void {
    this.#sink.write(chunk);
    this.#bytes += chunk.length;
    this.#cut ||= this.#bytes > LIMITS.logBytes;
    try {
      if (!this.#cut) writeFileSync(this.#file, chunk);
    } catch {
      // A full disk is no reason to break off a command that cannot be run again.
      this.#cut = true;
    }
  }

  /** Takes what is left in the pipe, and gives whether a process still has it open. */
  #drain(): boolean {
    const buffer = Buffer.alloc(DRAIN_BYTES);
    try {
      for (const limit = this.#bytes + DRAIN_BYTES; this.#bytes <= limit; ) {
        const length = readSync(this.#reader, buffer);
        if (length === 0) return false;
        this.#take(Buffer.from(buffer.subarray(0, length)));
      }
    } catch (error) {
      if (codeOf(error) !== "EAGAIN") throw error;
    }
    return true;
  }

  finish(): void {
    if (!this.#stream.destroyed && this.#drain()) {
      // Processes that the command left in the background would die of SIGPIPE without a reader, so `cat` reads on.
      spawn("cat", { stdio: [this.#reader, this.#sink.fd, "ignore"] })
        .on("error", () => {})
        .unref();
    }
    this.#stream.destroy();
    fsyncSync(this.#file);
    closeSync(this.#file);
    if (this.#cut) writeFileSync(`${this.#path}.cut`, "", { mode: 0o600 });
  }
}

/**
 * One held call's command. Files whose names start with `stem` keep its output and the identity of its first process.
 */
export interface HeldCommand {
  stem: string;
  marker: string;
}

function exitOf(
  [program = "", ...args]: string[],
  { stem, marker }: HeldCommand,
  outputs: number[],
): Promise<number> {
  return new Promise<number>((resolve, reject) => {
    const env = withMarker(process.env as Environment, marker);
    let child: ChildProcess | undefined;
    // SIGTERM for `hold` is meant for the command too. The command's outcome is then unknown, so none is recorded.
    const passOn = (): void => {
      child?.kill("SIGTERM");
      process.kill(process.pid, "SIGTERM");
    };
    // The handler is set first, since the command may be well under way by the time that `spawn` returns.
    process.once("SIGTERM", passOn);
    child = whileMarking(marker, () => spawn(program, args, { env, stdio: ["inherit", ...outputs] }));
    // This file lets the command be found where the system shows no marker. A failure to write the file must not break
    // the command off.
    if (child.pid)
      writeFile(`${stem}.process`, JSON.stringify(identify(child.pid)), { mode: 0o600 }, () => {});

    child.on("error", reject).on("exit", (code, signal) => {
      process.off("SIGTERM", passOn);
      resolve(signal ? 128 + system.signals[signal] : (code ?? 1));
    });
  }).catch((error) => {
    tell(`"${program}" could not be started: ${messageOf(error)}.`);
    return codeOf(error) === "ENOENT" ? 127 : 126;
  });
}

/** Runs a command, keeps its output in `STEM.stdout` and `STEM.stderr`, and gives its exit code as a shell would. */
export async function runKeepingOutput(argv: string[], held: HeldCommand, sinks: Sinks): Promise<number> {
  const tees = Object.entries(sinks).map(([name, sink]) => new Tee(`${held.stem}.${name}`, sink));
  const writers = tees.map(({ writer }) => writer);
  const exited = exitOf(argv, held, writers);
  for (const writer of writers) closeSync(writer);
  const exitCode = await exited;
  for (const tee of tees) tee.finish();
  return exitCode;
}

/** Ends what is left of a command whose `hold` has died. It throws if that cannot be done. */
export async function endAbandoned({ stem, marker }: HeldCommand, worker: BrokerAddress): Promise<void> {
  // Loaded on use, because they bring all of the core with them.
  const [{ RunStore }, { requireWorker }] = await Promise.all([
    import("../journal/store.js"),
    import("../core/requests/index.js"),
  ]);
  const { plan } = requireWorker(new RunStore(worker.runDir).state, worker.token).task;
  const file = `${stem}.process`;
  const leader = (
    existsSync(file) ? parseObject(readFileSync(file, "utf8")) : null
  ) as ProcessIdentity | null;
  const names = (members: { name: string; pid: number }[]): string =>
    members.map(({ name, pid }) => `${name} (${pid})`).join(", ");
  const tree = new ProcessTree(systemTable(), { marker, leader, trust: "stale" }, isSurfaceServer);
  const left = await tree.end(plan.graceMs ?? GRACE_MS, (members) =>
    tell(`Ending what is left of the command's first start: ${names(members)}.`),
  );
  if (left.length === 0) return;
  throw refusal(
    "still_running",
    `The command's first start cannot be ended: ${names(left)}.`,
    "Hold it again once they have gone.",
  );
}

export async function replayOutput(stem: string, sinks: Sinks): Promise<void> {
  for (const [name, sink] of Object.entries(sinks)) {
    const path = `${stem}.${name}`;
    const kept = existsSync(path);
    try {
      if (kept) await pipeline(createReadStream(path), sink, { end: false });
    } catch (error) {
      // A reader that closes the pipe early changes nothing about the outcome.
      if (codeOf(error) !== "EPIPE") throw error;
    }
    if (kept && !existsSync(`${path}.cut`)) continue;
    tell(`Not all of its ${name} was kept; the limit is ${formatBytes(LIMITS.logBytes)}.`);
  }
}

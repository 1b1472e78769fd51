import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createRequire } from "node:module";
import { setImmediate as nextTurn, setTimeout as pause } from "node:timers/promises";
import { formatBytes } from "../../core/limits.js";
import { withoutSequences } from "../../core/plain-text.js";
import type { Environment } from "../../core/team.js";
import { signalQuietly } from "../../os/identity.js";
import { ownProgram } from "../../os/own-programs.js";
import { LineSplitter, parseObject } from "../../wire/lines.js";
import { classifyOutput } from "../classify.js";
import { excerpt } from "../excerpt.js";
import { rejectedFlag } from "../rejected-flag.js";
import type { Dialect, Setup, Start } from "./dialect.js";
import { Breakdown } from "./failure.js";
import type * as Sdk from "./sdk.js";

const LONGEST_LINE_BYTES = 32 * 1024 * 1024;
/** A banner or a stray line of a log does no harm. */
const MOST_JUNK_LINES = 1000;
const KEPT_CHARACTERS = 16 * 1024;
const NOT_FOUND_EXIT_CODE = 127;
/** A process that the agent has started may keep its pipes open for good. */
const DRAIN_MS = 1000;
const GRACE_MS = 2000;

export function commandOf({ order, env }: Start, setup: Setup): { argv: string[]; env: Environment } {
  return { argv: [...order.program, ...setup.args, ...order.args], env: { ...env, ...setup.env } };
}

/** One process of an agent, and the connection to it. */
export class AgentProcess {
  readonly #start: Start;
  readonly #dialect: Dialect;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #connection: Sdk.Connection;
  readonly #broken = new AbortController();
  readonly #closed: Promise<unknown>;
  /** The end of what it has printed beside the protocol. */
  #printed = "";
  #hasSpoken = false;

  constructor(start: Start, dialect: Dialect, setup: Setup, handlers: Sdk.Handlers) {
    this.#start = start;
    this.#dialect = dialect;
    const { connect } = createRequire(import.meta.url)(ownProgram("acp.cjs", start.env)[1]) as typeof Sdk;
    const { argv, env } = commandOf(start, setup);
    // In a session of its own, its processes can be ended together, and none of them can read the person's keys.
    const child = spawn(argv[0] ?? "", argv.slice(1), { cwd: start.plan.cwd, env, detached: true });
    this.#child = child;
    this.#closed = new Promise((resolve) => child.once("close", resolve));
    child.on("error", ({ message }) => this.break(`could not be started: ${message}.`, "not_installed"));
    child.on("exit", (code, signal) => void this.#onExit(code, signal));
    // Its exit says more than the broken pipe does.
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text) => this.#keep(text));
    const incoming = new ReadableStream<object>({
      start: (queue) => this.#read((each) => queue.enqueue(each)),
    });
    this.#connection = connect(
      incoming,
      (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
      handlers,
    );
  }

  /** Aborts, with a `Breakdown`, once the process is of no more use. */
  get signal(): AbortSignal {
    return this.#broken.signal;
  }

  #keep(text: string): void {
    this.#printed = (this.#printed + text).slice(-KEPT_CHARACTERS);
  }

  /** The SDK's own reader answers each line of junk, and so waits for ever on a program that does not read. */
  #read(take: (message: object) => void): void {
    const lines = new LineSplitter(LONGEST_LINE_BYTES);
    let junkLines = 0;
    this.#child.stdout.on("data", (chunk: Buffer) => {
      if (this.signal.aborted) return;
      const whole = lines.push(chunk);
      for (const line of whole) {
        const message = parseObject(line ?? "");
        if (message?.jsonrpc === "2.0") {
          [junkLines, this.#hasSpoken] = [0, true];
          take(message);
        } else {
          this.#keep(`${line ?? ""}\n`);
          if (++junkLines >= MOST_JUNK_LINES)
            return this.break(`printed ${junkLines} lines that are not ACP.${this.lastWords()}`);
        }
      }
      if (whole.includes(null) || lines.pendingBytes > LONGEST_LINE_BYTES)
        this.break(`printed a line of more than ${formatBytes(LONGEST_LINE_BYTES)}.`);
    });
  }

  /** A sentence to add to an error, if it has printed anything beside the protocol. */
  lastWords(): string {
    const line = withoutSequences(this.#printed).trim().split("\n").at(-1);
    return line ? ` It last printed: ${excerpt(line, 200)}` : "";
  }

  async #onExit(code: number | null, signal: string | null): Promise<void> {
    await Promise.race([this.#closed, pause(DRAIN_MS, null, { ref: false })]);
    // Its last messages may still be on their way through the SDK.
    await nextTurn();
    const { title, errors } = this.#start.order;
    const { versionsTried } = this.#dialect;
    const output = withoutSequences(this.#printed);
    const rejection = versionsTried && !this.#hasSpoken && rejectedFlag({ title, versionsTried }, output);
    const how = signal === null ? `exited with code ${code}` : `was ended by ${signal}`;
    const when = this.#hasSpoken ? "before it finished a turn" : "without speaking ACP";
    const { message, errorClass } = classifyOutput(`${title} ${how} ${when}`, output, errors, Date.now());
    this.#broken.abort(
      rejection
        ? new Breakdown(rejection, "preflight_failed")
        : new Breakdown(message, errorClass ?? (code === NOT_FOUND_EXIT_CODE ? "not_installed" : null)),
    );
  }

  /** Gives the process up. `what` follows the agent's name in the error. */
  break(what: string, errorClass: Breakdown["errorClass"] = null): void {
    this.#broken.abort(new Breakdown(`${this.#start.order.title} ${what}`, errorClass));
    this.kill();
  }

  async request(method: string, params: object): Promise<unknown> {
    const { signal } = this;
    signal.throwIfAborted();
    let onBreak = (): void => {};
    try {
      return await new Promise((resolve, reject) => {
        onBreak = () => reject(signal.reason);
        signal.addEventListener("abort", onBreak);
        this.#connection.request(method, params).then(resolve, reject);
      });
    } finally {
      signal.removeEventListener("abort", onBreak);
      // The SDK can hand over a reply before the updates that came just ahead of it.
      await nextTurn();
    }
  }

  notify(method: string, params: object): Promise<void> {
    return this.#connection.notify(method, params);
  }

  kill(signal: NodeJS.Signals = "SIGKILL"): void {
    if (this.#child.pid !== undefined) signalQuietly(-this.#child.pid, signal);
  }

  /** Returns once its processes have gone. Its stdin stays open, since an agent may take its end for a cancel. */
  async stop(): Promise<void> {
    this.#broken.abort(new Breakdown(`${this.#start.order.title} was stopped.`));
    for (const signal of ["SIGHUP", "SIGKILL"] as const) {
      this.kill(signal);
      await Promise.race([this.#closed, pause(GRACE_MS, null, { ref: false })]);
    }
    for (const pipe of this.#child.stdio) pipe?.destroy();
  }
}

import { spawnSync } from "node:child_process";
import { closeSync, constants, openSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { codeOf } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { systemEnv } from "../os/fifo.js";
import type { OutputSource } from "./output.js";
import type { Size } from "./protocol.js";

// node-pty's own wrapper drops a child's last output, and hangs up on a child that closes its terminal's
// files. Its native half has neither fault, and the version is pinned.
interface Native {
  fork(
    ...args: [
      file: string,
      args: string[],
      env: string[],
      cwd: string,
      cols: number,
      rows: number,
      uid: number,
      gid: number,
      utf8: boolean,
      helper: string,
      onExit: (code: number, signal: number) => void,
    ]
  ): { fd: number; pid: number; pty: string };
  resize(fd: number, cols: number, rows: number, pixelWidth: number, pixelHeight: number): void;
}

export function loadNative(): { native: Native; helper: string } {
  const require = createRequire(import.meta.url);
  const utils = require.resolve("node-pty/lib/utils.js");
  const { dir, module } = require(utils).loadNativeModule("pty") as { dir: string; module: Native };
  return { native: module, helper: resolve(dirname(utils), dir, "spawn-helper") };
}

const CTRL_Q = 0x11;
const CTRL_S = 0x13;
const STTY_DEADLINE_MS = 2000;
const WRITE_RETRY_MS = 10;
const MAX_UNREAD_INPUT_BYTES = 8 * 1024 * 1024;

export interface PtyOptions {
  argv: string[];
  cwd: string;
  env: Environment;
  size: Size;
  read: (fd: number) => OutputSource;
  onExit: (code: number, signal: number) => void;
}

/** A process on a terminal of its own. */
export class Pty {
  readonly pid: number;
  readonly source: OutputSource;
  readonly #native: Native;
  #slave: number | null;
  #input: Buffer = Buffer.alloc(0);
  #mayBeStopped = false;

  constructor({ argv: [file = "", ...args], cwd, env, size, read, onExit }: PtyOptions) {
    const { native, helper } = loadNative();
    const pairs = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const child = native.fork(file, args, pairs, cwd, size.cols, size.rows, -1, -1, true, helper, onExit);
    this.#native = native;
    this.pid = child.pid;
    // While we hold the worker's end too, the terminal stays whatever the worker does with its own files.
    this.#slave = openSync(child.pty, constants.O_RDWR | constants.O_NOCTTY);
    this.source = read(child.fd);
  }

  write(bytes: Buffer): void {
    const stopAt = bytes.lastIndexOf(CTRL_S);
    if (stopAt >= 0 || bytes.includes(CTRL_Q)) this.#mayBeStopped = stopAt > bytes.lastIndexOf(CTRL_Q);
    const idle = this.#input.length === 0;
    if (this.#input.length < MAX_UNREAD_INPUT_BYTES) this.#input = Buffer.concat([this.#input, bytes]);
    if (idle) this.#flush();
  }

  /** Undoes a Ctrl-S. To a program that has switched flow control off, Ctrl-Q would be a key, which may quit it. */
  restartOutput(): void {
    if (!this.#mayBeStopped || this.#slave === null) return;
    this.#mayBeStopped = false;
    const modes = spawnSync("stty", ["-a"], {
      stdio: [this.#slave, "pipe", "ignore"],
      env: systemEnv(),
      encoding: "utf8",
      timeout: STTY_DEADLINE_MS,
    }).stdout;
    if (/\sixon\s/.test(modes)) this.write(Buffer.of(CTRL_Q));
  }

  #flush(): void {
    if (!this.source.open) return;
    try {
      this.#input = this.#input.subarray(writeSync(this.source.fd, this.#input));
    } catch (error) {
      if (codeOf(error) !== "EAGAIN") this.#input = Buffer.alloc(0);
    }
    if (this.#input.length > 0) setTimeout(() => this.#flush(), WRITE_RETRY_MS);
  }

  resize({ cols, rows }: Size): void {
    if (this.source.open) this.#native.resize(this.source.fd, cols, rows, 0, 0);
  }

  releaseSlave(): void {
    if (this.#slave !== null) closeSync(this.#slave);
    this.#slave = null;
  }
}

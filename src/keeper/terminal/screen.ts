import { createRequire } from "node:module";
import type { Environment } from "../../core/team.js";
import { ownProgram } from "../../os/own-programs.js";
import type { Size } from "../../os/terminal.js";
import type { Bytes } from "../terminal-codes.js";
import { Backlog } from "./backlog.js";
import type { Emulator } from "./emulator.js";
import { Modes } from "./modes.js";

const SCROLLBACK_LINES = 1000;

export type EmulatorFactory = (size: Size, scrollback: number) => Emulator;

/** `callerEnv` leads to the copy of the bundle that outlasts the install. */
export function bundledEmulator(callerEnv: Environment): EmulatorFactory {
  return (size, scrollback) => {
    const [, bundle] = ownProgram("emulator.cjs", callerEnv);
    const loaded = createRequire(import.meta.url)(bundle) as { Emulator: typeof Emulator };
    return new loaded.Emulator(size, scrollback);
  };
}

/** The model of a worker's terminal. Its modes are always up to date, and its cells are worked out on demand. */
export class Screen {
  readonly modes = new Modes();
  readonly #createEmulator: EmulatorFactory;
  readonly #backlog = new Backlog({
    depth: () => SCROLLBACK_LINES + this.#size.rows,
    emulate: (bytes) => this.#use((emulator) => emulator.write(bytes)),
  });
  #size: Size;
  #emulator: Emulator | null = null;
  #isBlank = true;
  #hasFailed = false;

  constructor(size: Size, createEmulator: EmulatorFactory) {
    this.#size = size;
    this.#createEmulator = createEmulator;
  }

  get size(): Size {
    return this.#size;
  }

  get isBlank(): boolean {
    return this.#isBlank;
  }

  /** Whether the worker draws at chosen positions. If it prints only lines of text, a terminal of any size will do. */
  get isLaidOut(): boolean {
    return this.modes.hasMoved || this.modes.isAlternate;
  }

  write(output: Bytes): void {
    this.#isBlank = false;
    this.modes.see(output);
    this.#backlog.add(output);
  }

  resize(size: Size): void {
    if (this.#emulator || this.isLaidOut) this.read((emulator) => emulator.resize(size));
    this.#size = size;
    this.modes.resized();
  }

  /** Looks at the cells. Gives null if the emulator fails. */
  read<T>(look: (emulator: Emulator) => T): T | null {
    this.#backlog.flush();
    return this.#use(look);
  }

  /** Catches the emulator's errors. They must not kill the keeper, which would take every worker with it. */
  #use<T>(use: (emulator: Emulator) => T): T | null {
    try {
      this.#emulator ??= this.#createEmulator(this.#size, SCROLLBACK_LINES);
      return use(this.#emulator);
    } catch (error) {
      if (!this.#hasFailed) console.error(error);
      this.#hasFailed = true;
      return null;
    }
  }
}

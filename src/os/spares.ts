import { type ChildProcessByStdio, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import type { Environment } from "../core/team.js";
import { bareEnv } from "./variables.js";

/** A runner's or a keeper's process. It waits for its orders on stdin, and exits if stdin closes without any. */
export type AwaitingOrders = ChildProcessByStdio<Writable, Readable | null, null>;

const PROGRAMS = ["runner", "keeper"] as const;
type Program = (typeof PROGRAMS)[number];

/** Starts a program in a process session of its own, so that it outlives this process and its terminal. */
export function startAwaitingOrders(
  [node, script]: [string, string],
  env: Environment,
  stdout: "pipe" | "ignore",
): AwaitingOrders {
  const child = spawn(node, [script], { cwd: "/", env, detached: true, stdio: ["pipe", stdout, "ignore"] });
  child.stdin?.on("error", () => {});
  return child as AwaitingOrders;
}

/** Blocks until this process's stdin closes, and gives what was written to it. */
export function readOrders(): string {
  return readFileSync(0, "utf8");
}

/** A runner's and a keeper's process, which start while the command line and the team are still being read. */
export class Spares {
  readonly #children = new Map<Program, AwaitingOrders>();

  constructor(folder: string, callerEnv: Environment) {
    for (const name of PROGRAMS) {
      const child = startAwaitingOrders(
        [process.execPath, join(folder, `${name}.cjs`)],
        bareEnv(callerEnv),
        name === "runner" ? "pipe" : "ignore",
      );
      this.#children.set(
        name,
        child.on("error", () => {}),
      );
    }
  }

  /** Hands over a spare process. Returns null if it has died or was already taken. */
  take(name: Program): AwaitingOrders | null {
    const child = this.#children.get(name);
    this.#children.delete(name);
    return child?.pid && child.exitCode === null && child.signalCode === null ? child : null;
  }

  /** Ends the spares that were not taken. */
  dismiss(names: readonly Program[] = PROGRAMS): void {
    for (const name of names) this.take(name)?.kill("SIGKILL");
  }
}

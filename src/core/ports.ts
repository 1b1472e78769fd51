import { sha256 } from "./digest.js";
import type { RunState, Task } from "./state.js";

const PORTS_A_TASK = 10;
/** The range ends below the ports that Linux and macOS give to outgoing connections. */
const FIRST_PORT = 12_000;
const BLOCKS = 2_000;

/** The first of a task's ports. Each run starts at a place of its own, so that runs seldom meet. */
export function portOf({ index }: RunState, task: Task, nonce: string): number {
  const start = Number.parseInt(sha256(`ports ${nonce}`).slice(0, 8), 16);
  return FIRST_PORT + ((start + (index.ordinals.get(task) ?? 0)) % BLOCKS) * PORTS_A_TASK;
}

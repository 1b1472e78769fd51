import { existsSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../core/digest.js";
import { codeOf } from "../core/errors.js";
import { requireTask } from "../core/select.js";
import { servicesOf } from "../core/services.js";
import type { Environment } from "../core/team.js";
import { lockHolder } from "../journal/lock.js";
import type { RunStore } from "../journal/store.js";
import { tryLock } from "../os/file-lock.js";
import { userStateFolder } from "../os/user-state.js";

// A run takes its ports a block at a time. Each block has a file in the user's state folder, which names the run that
// took the block last. That claim holds while the run is live. A file in the run's folder says which block the run
// took, if that was not its usual block.

const PORTS_A_TASK = 10;
const TASKS_A_BLOCK = 10;
/** The range ends below the ports that Linux and macOS give to outgoing connections. */
const FIRST_PORT = 12_000;
const BLOCKS = 200;
/** A limit on one run's blocks, so that a large run leaves room for others. */
const BLOCKS_A_RUN = 100;

const textOf = (file: string): string => (existsSync(file) ? readFileSync(file, "utf8") : "");

function isLive(runDir: string): boolean {
  return runDir !== "" && Boolean(lockHolder(runDir, "runner") ?? lockHolder(runDir, "keeper"));
}

/** Takes a block for the run's `share`th set of tasks. Returns false if a live run has the block. */
function take(file: string, runDir: string, share: number): boolean {
  const own = `${share} ${runDir}`;
  if (textOf(file) === own) return true;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const lock = tryLock(file, "a");
  try {
    if (!lock || isLive(textOf(file).replace(/^\d+ /, ""))) return false;
    // ext4 writes a file to the disk at once if it has been cut to nothing, which takes longer than a task's start.
    writeFileSync(file, own, { flag: "r+" });
    truncateSync(file, Buffer.byteLength(own));
    return true;
  } finally {
    lock?.release();
  }
}

function reserve(claims: string, runDir: string, share: number, usual: number): number {
  const record = join(runDir, `ports.${share}`);
  const first = Number(textOf(record) || usual);
  for (let step = 0; step < BLOCKS; step++) {
    const block = (first + step) % BLOCKS;
    if (!take(join(claims, String(block)), runDir, share)) continue;
    if (step > 0) writeFileSync(record, String(block));
    return block;
  }
  return first;
}

/** The first of a task's ports, which no other live run of this user has. */
export function portOf({ state, setup, runDir }: RunStore, taskId: string, env: Environment): number {
  const ordinal = state.index.ordinals.get(requireTask(state, taskId)) ?? 0;
  const share = Math.floor(ordinal / TASKS_A_BLOCK) % BLOCKS_A_RUN;
  let block = (Number.parseInt(sha256(`ports ${setup.nonce}`).slice(0, 8), 16) + share) % BLOCKS;
  const folder = userStateFolder(env);
  try {
    if (folder) block = reserve(join(folder, "ports"), runDir, share, block);
  } catch (error) {
    // If the claim cannot be written, the run uses the block that its nonce picks. Two runs seldom pick the same block.
    if (codeOf(error) === undefined) throw error;
  }
  return FIRST_PORT + (block * TASKS_A_BLOCK + (ordinal % TASKS_A_BLOCK)) * PORTS_A_TASK;
}

/** The variables with the task's own first port, and with the first port of each service that the task needs. */
export function portVariables(store: RunStore, taskId: string, env: Environment): Environment {
  const variables: Environment = { PANEWARD_PORT: String(portOf(store, taskId, env)) };
  for (const { plan } of servicesOf(store.state, requireTask(store.state, taskId)))
    variables[`PANEWARD_PORT_${plan.id.toUpperCase().replace(/\W/g, "_")}`] = String(
      portOf(store, plan.id, env),
    );
  return variables;
}

import { spawn } from "node:child_process";
import { formatDuration } from "../../core/format.js";
import type { ProcessIdentity } from "../../core/state.js";
import { identify, systemTable } from "../../os/identity.js";
import { withMarker } from "../../os/marks.js";
import { after } from "../../os/timer.js";
import { GRACE_MS, ProcessTree } from "../../os/tree.js";
import { isSurfaceServer } from "../../surface/servers.js";
import type { Lander, TimedCommand } from "./order.js";

export async function endMarked(marker: string, leader: ProcessIdentity | null = null): Promise<void> {
  const roots = { marker, leader, trust: leader ? "watched" : "stale" } as const;
  await new ProcessTree(systemTable(), roots, isSurfaceServer).end(GRACE_MS);
}

/**
 * Runs a set-up or a check, and ends any processes that it leaves.
 * Gives null on success, and otherwise the failure as the end of a sentence.
 */
export async function runToEnd(
  { env, trail, outputFd, signal }: Lander,
  { argv: [program = "", ...args], timeoutMs }: TimedCommand,
  cwd: string,
): Promise<string | null> {
  signal?.throwIfAborted();
  const marker = trail.markers.commands;
  const { promise, resolve } = withResolver<string | null>();
  const child = spawn(program, args, {
    ...{ cwd, env: { ...withMarker(env, marker), PWD: cwd }, detached: true },
    stdio: ["ignore", outputFd, outputFd],
  });
  const leader = child.pid === undefined ? null : identify(child.pid);
  child.on("error", (error) => resolve(`could not be run (${error.message})`));
  child.on("exit", (code, killer) =>
    resolve(code === 0 ? null : killer ? `was killed by ${killer}` : `exited with code ${code}`),
  );
  const onAbort = (): void => resolve("was interrupted");
  signal?.addEventListener("abort", onAbort);
  const cancelTimeout =
    timeoutMs === null
      ? null
      : after(timeoutMs, () => resolve(`timed out after ${formatDuration(timeoutMs)}`));
  const failure = await promise;
  cancelTimeout?.();
  signal?.removeEventListener("abort", onAbort);
  await endMarked(marker, leader);
  signal?.throwIfAborted();
  return failure;
}

function withResolver<T>(): { promise: Promise<T>; resolve(value: T): void } {
  let resolve: (value: T) => void = () => {};
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

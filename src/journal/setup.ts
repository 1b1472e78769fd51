import { accessSync, constants, readFileSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod/mini";
import { sha256 } from "../core/digest.js";
import { messageOf, usageError } from "../core/errors.js";
import type { AttemptKey, StepKey } from "../core/events/index.js";
import type { RunSetup } from "../core/initial-state.js";
import { SOCKET_FOLDER_PREFIX } from "../wire/socket-folder.js";
import { FORMAT, setupFile } from "./layout.js";

export function newerFormat(runDir: string, format: number): Error {
  const message = `The run in ${runDir} is stored in format ${format}, and this paneward reads up to format ${FORMAT}.`;
  return usageError("newer_format", message, "Upgrade paneward to open it. Nothing has been changed.");
}

/** Checks only the outline. Checking each task would add a third to the time of `status` on a run of 10,000 tasks. */
function checkOutline(setup: unknown): void {
  const outline = z.object({
    runId: z.string(),
    createdAt: z.string(),
    nonce: z.string(),
    envNames: z.array(z.string()),
    team: z.object({
      agents: z.object({}),
      recovery: z.object({}),
      approvals: z.object({}),
      tasks: z.custom(Array.isArray),
    }),
  });
  const [issue] = outline.safeParse(setup).error?.issues ?? [];
  if (issue) throw new Error(`${issue.path.join(".") || "its content"} is missing or damaged`);
}

export function readSetup(runDir: string): RunSetup {
  let setup: RunSetup;
  try {
    setup = JSON.parse(readFileSync(setupFile(runDir), "utf8"));
    if (!(setup.format > FORMAT)) checkOutline(setup);
  } catch (error) {
    const message = `The run's team cannot be read from ${setupFile(runDir)}: ${messageOf(error)}.`;
    throw usageError("damaged_run", message, "Restore that file, or start the team again with: paneward run");
  }
  if (setup.format > FORMAT) throw newerFormat(runDir, setup.format);
  return setup;
}

/** Where socket folders go. The path must be short, and must not depend on a shell's TMPDIR. */
export function socketRoot(): string {
  try {
    accessSync("/tmp", constants.W_OK);
    return "/tmp";
  } catch {
    return tmpdir();
  }
}

/**
 * A socket's path is limited to about 104 bytes, so sockets cannot be in the run's folder.
 * A copy of a run gets a socket folder of its own.
 */
export function socketFolderOf(runDir: string, { nonce }: Pick<RunSetup, "nonce">): string {
  return join(socketRoot(), SOCKET_FOLDER_PREFIX + sha256(`${nonce}${realpathSync(runDir)}`).slice(0, 20));
}

/** The marker that every process of one worker, or of one step, carries. A marker is not a secret. */
export function markerOf(socketFolder: string, key: AttemptKey | StepKey): string {
  const step = "step" in key ? `\0${key.step}\0${key.start}` : "";
  return `pw${sha256(`${socketFolder}\0${key.taskId}\0${key.attempt}${step}`).slice(0, 24)}`;
}

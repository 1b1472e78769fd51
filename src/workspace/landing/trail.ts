import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { EventData } from "../../core/events/index.js";
import type { RunAddress } from "../../core/quote.js";
import { writeWhole } from "../../os/files.js";
import { parseObject } from "../../wire/lines.js";
import { slug } from "../branch.js";
import type { Worktree } from "../worktrees.js";

/** A folder that has the target branch checked out. */
export interface Checkout {
  path: string;
  gitDir: string;
}

export type Landed = EventData<"task.landed">;

/**
 * A record of what a landing is about to do, written before each stage.
 * The trail is kept in the repository, so that the next landing on the branch finds it, from whichever run.
 */
export interface Trail extends RunAddress {
  commonDir: string;
  into: string;
  taskId: string;
  attempt: number;
  worktree: Worktree;
  /** The process markers: one for git, and one for the set-up and the check. */
  markers: { git: string; commands: string };
  stage:
    | { is: "committing"; branch: string }
    | { is: "combining" }
    | { is: "moving"; landed: Landed; checkout: Checkout | null; sinceMs: number };
}

const folderOf = (commonDir: string): string => join(commonDir, "paneward");
const trailFile = (commonDir: string, into: string): string =>
  join(folderOf(commonDir), `${slug(into)}.json`);

export const newMarker = (): string => `pw${randomBytes(12).toString("hex")}`;

/** Where a task's work is combined with the branch. No task's own folder has a dot in its name. */
export const combinationFolder = ({ path }: Worktree): string => `${path}.landing`;

/** A landing has its turn on a branch while it holds the lock on this file. */
export function queueFile(commonDir: string, into: string): string {
  const file = join(folderOf(commonDir), `${slug(into)}.queue`);
  mkdirSync(folderOf(commonDir), { recursive: true });
  writeFileSync(file, "", { flag: "a" });
  return file;
}

function readTrail(file: string): Trail | null {
  // A trail is flushed only in the `moving` stage, so after a power cut any other trail may be empty.
  return existsSync(file) ? (parseObject(readFileSync(file, "utf8")) as Trail | null) : null;
}

export const trailOn = (commonDir: string, into: string): Trail | null =>
  readTrail(trailFile(commonDir, into));

export function trailsIn(commonDir: string): Trail[] {
  const folder = folderOf(commonDir);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => readTrail(join(folder, name)) ?? []);
}

export function enter(trail: Trail, stage: Trail["stage"]): void {
  trail.stage = stage;
  writeWhole(trailFile(trail.commonDir, trail.into), JSON.stringify(trail), { fsync: stage.is === "moving" });
}

export function dropTrail({ commonDir, into }: Trail): void {
  rmSync(trailFile(commonDir, into), { force: true });
}

import { readFileSync } from "node:fs";
import { sha256 } from "../core/digest.js";
import type { Account, RunFacts, RunState, Task } from "../core/state.js";
import { buildIndex } from "../core/task-index.js";
import { writeWhole } from "../os/files.js";
import { journalFile, manifestFile } from "./layout.js";
import { type Position, positionAt } from "./tail.js";

/** Raise this whenever the state's shape or the fold's meaning changes. Snapshots of other versions are rebuilt. */
const SNAPSHOT_VERSION = 5;

/** The manifest starts with the checksum of the rest of its text. */
const HEADER = /^\{"checksum":"([0-9a-f]{64})",/;

interface Manifest extends RunFacts {
  snapshotVersion: number;
  journal: { offset: number; fingerprint: string };
  tasks: Task[];
  accounts: [string, Account][];
}

function fingerprint(runDir: string, position: Position): string {
  const head = positionAt(journalFile(runDir), Math.min(position.offset, 256));
  return sha256(Buffer.concat([head.seam, position.seam]));
}

/** Writes a snapshot of the state, and gives the snapshot's size. */
export function saveSnapshot(runDir: string, state: RunState, offset: number): number {
  const { tasks, accounts, index: _derived, runDir: _place, ...facts } = state;
  const manifest: Manifest = {
    snapshotVersion: SNAPSHOT_VERSION,
    journal: { offset, fingerprint: fingerprint(runDir, positionAt(journalFile(runDir), offset)) },
    ...facts,
    tasks: [...tasks.values()],
    accounts: [...accounts],
  };
  const rest = `${JSON.stringify(manifest).slice(1)}\n`;
  writeWhole(manifestFile(runDir), `{"checksum":"${sha256(rest)}",${rest}`);
  return rest.length;
}

/** Gives null unless the manifest is intact, has this version, and was made from the current journal. */
export function loadSnapshot(runDir: string): { state: RunState; position: Position } | null {
  let text: string;
  try {
    text = readFileSync(manifestFile(runDir), "utf8");
  } catch {
    return null;
  }
  const [header = "", checksum] = HEADER.exec(text) ?? [];
  if (checksum !== sha256(text.slice(header.length))) return null;
  const {
    snapshotVersion,
    journal,
    tasks: list,
    accounts,
    ...facts
  } = JSON.parse(`{${text.slice(header.length)}`) as Manifest;
  if (snapshotVersion !== SNAPSHOT_VERSION) return null;
  const position = positionAt(journalFile(runDir), journal.offset);
  if (position.offset !== journal.offset || fingerprint(runDir, position) !== journal.fingerprint)
    return null;
  const tasks = new Map(list.map((task) => [task.plan.id, task]));
  return {
    state: { ...facts, runDir, tasks, accounts: new Map(accounts), index: buildIndex(tasks) },
    position,
  };
}

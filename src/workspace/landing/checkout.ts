import {
  cpSync,
  existsSync,
  lstatSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { codeOf } from "../../core/errors.js";
import type { Environment } from "../../core/team.js";
import { runGit } from "../git.js";
import { ABSENT, type Change, parseChanges, parseStatus, STATUS, SUBMODULE } from "./changes.js";
import type { Checkout, Landed } from "./trail.js";

/** An editor's git locks the index for a moment now and then, so a lock is waited for. */
const LOCK_PATIENCE_MS = 5000;
const LOCK_POLL_MS = 25;
const PAGE_BYTES = 4096;

/** What is at a path. It is `blocked` where a file stands in place of one of the path's folders. */
function look(path: string): Stats | "missing" | "blocked" {
  try {
    return lstatSync(path);
  } catch (error) {
    return codeOf(error) === "ENOENT" ? "missing" : "blocked";
  }
}

/**
 * Updates a checkout from a branch's previous tip to its new tip. git's lock on the index is held throughout, so that
 * nobody commits the half-way state. git works on a copy of the index, and the copy replaces the index in one step.
 */
export class CheckoutUpdate {
  readonly #checkout: Checkout;
  readonly #landed: Landed;
  readonly #env: Environment;
  readonly #files: { index: string; lock: string; copy: string };
  /** The text of our lock file. It tells our lock from another git's, and tells a person what to do about it. */
  readonly #claim: string;
  #changes: Promise<Change[]> | undefined;

  constructor(checkout: Checkout, landed: Landed, env: Environment) {
    this.#checkout = checkout;
    this.#landed = landed;
    this.#env = { ...env, GIT_OPTIONAL_LOCKS: "1" };
    const index = join(checkout.gitDir, "index");
    this.#files = { index, lock: `${index}.lock`, copy: `${index}.paneward` };
    this.#claim = `paneward is landing ${landed.commit}. If that was cut short, run paneward merge or resume again.\n`;
  }

  #git(args: string[], input = ""): Promise<string> {
    const where = { cwd: this.#checkout.path, env: this.#env, indexFile: this.#files.copy };
    return runGit(args, { ...where, showsErrors: false, input });
  }

  #readTree(...flags: string[]): Promise<string> {
    const { previous, commit } = this.#landed;
    return this.#git(["read-tree", "-m", "-u", "--no-recurse-submodules", ...flags, previous, commit]);
  }

  #holdsLock(): boolean {
    try {
      return readFileSync(this.#files.lock, "latin1") === this.#claim;
    } catch {
      return false;
    }
  }

  #dropCopy(): void {
    for (const file of [this.#files.copy, `${this.#files.copy}.lock`]) rmSync(file, { force: true });
  }

  changes(): Promise<Change[]> {
    const { previous, commit } = this.#landed;
    this.#changes ??= this.#git(["diff-tree", "-r", "-z", previous, commit, "--"]).then(parseChanges);
    return this.#changes;
  }

  /** Gives false if another git keeps the index locked. */
  async lock(): Promise<boolean> {
    const { index, lock, copy } = this.#files;
    for (const endMs = performance.now() + LOCK_PATIENCE_MS; !this.#holdsLock(); ) {
      try {
        writeFileSync(lock, this.#claim, { flag: "wx" });
      } catch (error) {
        if (codeOf(error) !== "EEXIST") throw error;
        if (performance.now() > endMs) return false;
        await pause(LOCK_POLL_MS);
      }
    }
    this.#dropCopy();
    // Keep the index's timestamp. git uses it to find files that may have changed just as the index was written.
    if (existsSync(index)) cpSync(index, copy, { preserveTimestamps: true });
    return true;
  }

  unlock(): void {
    if (!this.#holdsLock()) return;
    this.#dropCopy();
    rmSync(this.#files.lock);
  }

  /** The user's files that the update would touch. git alone would overwrite ignored ones, and undo a deletion. */
  async filesInTheWay(): Promise<string[]> {
    const status = this.#git([...STATUS, "--untracked-files=no", "--ignore-submodules=all"]);
    const [changes, dirty] = await Promise.all([this.changes(), status.then(parseStatus)]);
    const changed = new Set(changes.map(({ path }) => path));
    const found = dirty.map(({ path }) => path).filter((path) => changed.has(path));
    for (const { path, mode } of changes.filter(({ oldMode }) => oldMode === ABSENT)) {
      let [place, there] = [path, look(join(this.#checkout.path, path))];
      for (; there === "blocked" && place !== "."; there = look(join(this.#checkout.path, place)))
        place = dirname(place);
      if (typeof there === "string" || (place !== path && changed.has(place))) continue;
      if (!there.isDirectory()) found.push(place);
      else if (mode !== SUBMODULE && (await this.#git(["ls-files", "--others", "--", `:(literal)${place}`])))
        found.push(place);
    }
    return [...new Set(found)];
  }

  /** A dry run. Throws if git would refuse the update, and changes nothing. */
  async rehearse(): Promise<void> {
    await this.#readTree("--dry-run");
  }

  async apply(): Promise<void> {
    await this.#readTree();
    renameSync(this.#files.copy, this.#files.index);
  }

  /** Whether a file holds only the start of its new content, as when git was killed while writing it. */
  async #isHalfWritten({ path, id, mode }: Change, found: Stats): Promise<boolean> {
    if (mode === ABSENT || !found.isFile() || found.size % PAGE_BYTES !== 0) return false;
    const whole = await this.#git(["cat-file", "--filters", `--path=${path}`, id]);
    // The last character may have been cut in two.
    return whole.startsWith(readFileSync(join(this.#checkout.path, path), "utf8").slice(0, -1));
  }

  /** Finishes an update that was cut short, file by file. A file that the user has changed since stays as it is. */
  async complete(): Promise<void> {
    const { path: root } = this.#checkout;
    const pathsOf = async (...args: string[]): Promise<Set<string>> =>
      new Set(parseChanges(await this.#git(args)).map(({ path }) => path));
    await this.#git(["update-index", "-q", "--unmerged", "--refresh"]);
    const staged = await pathsOf("diff-index", "-z", "--cached", this.#landed.previous, "--");
    const edited = await pathsOf("diff-files", "-z");
    const behind = (await this.changes()).filter(({ path }) => !staged.has(path));
    for (const change of behind) {
      const file = join(root, change.path);
      const found = look(file);
      if (typeof found === "string" || found.isDirectory()) continue;
      const isOld = change.oldMode !== ABSENT && !edited.has(change.path);
      if (!isOld && !(await this.#isHalfWritten(change, found))) continue;
      rmSync(file);
      removeEmptyFolders(root, dirname(change.path));
    }
    // Removals go first, since a file may take a folder's place.
    const entries = behind
      .toSorted((a, b) => Number(b.mode === ABSENT) - Number(a.mode === ABSENT))
      .map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`);
    await this.#git(["update-index", "-z", "--index-info"], entries.join(""));
    const missing = behind.filter(
      ({ mode, path }) => mode !== ABSENT && look(join(root, path)) === "missing",
    );
    await this.#git(
      ["checkout-index", "-u", "-z", "--stdin"],
      missing.map(({ path }) => `${path}\0`).join(""),
    );
    renameSync(this.#files.copy, this.#files.index);
  }
}

function removeEmptyFolders(root: string, first: string): void {
  try {
    for (let folder = first; folder !== "."; folder = dirname(folder)) rmdirSync(join(root, folder));
  } catch {
    // The folder holds other files, so it stays.
  }
}

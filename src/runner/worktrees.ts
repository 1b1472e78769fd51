import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../core/digest.js";
import type { WorktreeReport } from "../core/events/worker.js";
import type { Environment, TaskSpec } from "../core/team.js";
import { writeWhole } from "../journal/files.js";
import { taskFolder } from "../journal/layout.js";
import type { RunStore } from "../journal/store.js";
import { git } from "../process/git.js";

/** Stored in the task's folder once its worktree is whole. */
export interface Worktree {
  path: string;
  /** Where the task's `cwd` is within it. */
  cwd: string;
  branch: string;
  base: string;
  /** The checkout that it was made from. */
  origin: string;
}

export const recordFile = (runDir: string, taskId: string): string =>
  join(taskFolder(runDir, taskId), "worktree.json");

export function worktreeOf(runDir: string, taskId: string): Worktree | null {
  const file = recordFile(runDir, taskId);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : null;
}

/** A name that git takes as part of a branch, and that no other id turns into. */
function slug(id: string): string {
  const plain = id.replace(/[^\w-]+/g, "-").replace(/^-+|-+$/g, "");
  return plain === id ? id : `${plain.slice(0, 40) || "task"}-${sha256(id).slice(0, 6)}`;
}

/** Makes each task's worktree once, and keeps it across attempts. */
export class Worktrees {
  readonly #store: RunStore;
  readonly #env: () => Environment;
  /** Two `git worktree add` at once can trip over each other's half-made entry. */
  #last: Promise<unknown> = Promise.resolve();

  constructor(store: RunStore, env: () => Environment) {
    this.#store = store;
    this.#env = env;
  }

  ensure(spec: TaskSpec): Promise<Worktree> {
    const made = this.#last.then(() => this.#make(spec));
    this.#last = made.catch(() => {});
    return made;
  }

  /** A worker may have switched to a branch of its own, or to none. */
  #lastBranch(taskId: string, { branch }: Worktree): string {
    return this.#store.state.tasks.get(taskId)?.worktree?.branch ?? branch;
  }

  /** A folder, and what there names the commit that a new worktree starts from. */
  #startingPoint(origin: string, from: string | null): [folder: string, revision: string] {
    const source = from === null ? null : worktreeOf(this.#store.runDir, from);
    if (from === null || !source) return [origin, "HEAD"];
    return existsSync(source.path) ? [source.path, "HEAD"] : [origin, this.#lastBranch(from, source)];
  }

  async #make({ id, cwd, worktree }: TaskSpec): Promise<Worktree> {
    const { runDir, runId } = this.#store;
    const run = (folder: string, ...args: string[]): Promise<string> => git(folder, this.#env(), ...args);
    const kept = worktreeOf(runDir, id);
    if (kept) {
      if (!existsSync(kept.path))
        await run(kept.origin, "worktree", "add", "--force", kept.path, this.#lastBranch(id, kept));
      return kept;
    }

    const [origin = "", prefix = ""] = (
      await run(cwd, "rev-parse", "--show-toplevel", "--show-prefix")
    ).split("\n");
    const [folder, start] = this.#startingPoint(origin, worktree?.from ?? null);
    const base = await run(folder, "rev-parse", "--verify", `${start}^{commit}`);
    const path = join(runDir, "worktrees", slug(id));
    // Another run may have had this id and left its branch, which is not ours to move.
    const wanted = `paneward/${slug(runId)}/${slug(id)}`;
    const tip = await run(origin, "for-each-ref", "--format=%(objectname)", `refs/heads/${wanted}`);
    const ours = tip === "" || (tip === base && existsSync(path));
    const branch = ours ? wanted : `${wanted}-${this.#store.setup.nonce.slice(0, 6)}`;
    if (existsSync(path)) {
      // A runner died while making it. No worker has been in it, since there is no record.
      rmSync(path, { recursive: true });
      await run(origin, "worktree", "remove", "--force", "--force", path).catch(() => {});
    }
    await run(origin, "worktree", "add", "--quiet", "-B", branch, path, base);
    const made = { path, cwd: join(path, prefix, "."), branch, base, origin };
    writeWhole(recordFile(runDir, id), `${JSON.stringify(made)}\n`, { fsync: true });
    return made;
  }

  /** What has changed since the starting point, committed or not. With no branch checked out, it names the commit. */
  async report({ path, base }: Worktree): Promise<WorktreeReport> {
    const lines = async (...args: string[]): Promise<string[]> =>
      (await git(path, { ...this.#env(), GIT_OPTIONAL_LOCKS: "0" }, ...args)).split("\n").filter(Boolean);
    const [[head = "", ref = ""], [commits], changes, dirty] = await Promise.all([
      lines("rev-parse", "HEAD", "--symbolic-full-name", "HEAD"),
      lines("rev-list", "--count", `${base}..HEAD`),
      lines("diff", "--numstat", base, "--"),
      lines("status", "--porcelain", "--untracked-files=all"),
    ]);
    const total = (column: number): number =>
      changes.reduce((sum, line) => sum + (Number(line.split("\t")[column]) || 0), 0);
    const filesChanged = changes.length + dirty.filter((line) => line.startsWith("??")).length;
    return {
      path,
      branch: ref === "HEAD" ? head : ref.replace("refs/heads/", ""),
      commits: Number(commits),
      filesChanged,
      insertions: total(0),
      deletions: total(1),
      uncommitted: dirty.length,
    };
  }
}

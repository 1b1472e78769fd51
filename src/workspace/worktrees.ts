import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../core/digest.js";
import { refusal } from "../core/errors.js";
import type { WorktreeReport } from "../core/events/worker.js";
import { commandFor, quoteCommand } from "../core/quote.js";
import type { Environment, TaskSpec } from "../core/team.js";
import { taskFolder } from "../journal/layout.js";
import type { RunStore } from "../journal/store.js";
import { writeWhole } from "../os/files.js";
import { git } from "./git.js";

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

  /** `catchUp` is for a retry, before which the task that this one starts from may have been put right. */
  ensure(spec: TaskSpec, catchUp: boolean): Promise<void> {
    const made = this.#last.then(() => this.#ensure(spec, catchUp));
    this.#last = made.catch(() => {});
    return made;
  }

  /** A worker may have switched to a branch of its own, or to none. */
  #lastBranch(taskId: string, { branch }: Worktree): string {
    return this.#store.state.tasks.get(taskId)?.worktree?.branch ?? branch;
  }

  #git(folder: string, ...args: string[]): Promise<string> {
    return git(folder, { ...this.#env(), GIT_OPTIONAL_LOCKS: "0" }, ...args);
  }

  #save(taskId: string, worktree: Worktree): void {
    writeWhole(recordFile(this.#store.runDir, taskId), `${JSON.stringify(worktree)}\n`, { fsync: true });
  }

  /** What is checked out, unless the worker has left that for a look at the past, and its commits behind. */
  async #workIn({ path, branch, base }: Worktree): Promise<string> {
    const hasNews = (revision: string): Promise<string> =>
      this.#git(path, "rev-list", "-1", "--ignore-missing", revision, `^${base}`, "--");
    const own = `refs/heads/${branch}`;
    return !(await hasNews("HEAD")) && (await hasNews(own)) ? own : "HEAD";
  }

  /** The commit that a task's worktree starts from. */
  async #startingPoint(origin: string, from: string | null): Promise<string> {
    const commit = (folder: string, revision: string): Promise<string> =>
      this.#git(folder, "rev-parse", "--verify", `${revision}^{commit}`);
    const source = from === null ? null : worktreeOf(this.#store.runDir, from);
    if (from === null || !source) return commit(origin, "HEAD");
    return existsSync(source.path)
      ? commit(source.path, await this.#workIn(source))
      : commit(origin, this.#lastBranch(from, source));
  }

  async #ensure(spec: TaskSpec, catchUp: boolean): Promise<void> {
    const { id, worktree } = spec;
    const kept = worktreeOf(this.#store.runDir, id);
    if (!kept) return this.#make(spec);
    if (!existsSync(kept.path))
      await this.#git(kept.origin, "worktree", "add", "--force", kept.path, this.#lastBranch(id, kept));
    if (catchUp && worktree?.from) await this.#catchUp(id, kept, worktree.from);
  }

  async #catchUp(taskId: string, kept: Worktree, from: string): Promise<void> {
    const { path, origin, base } = kept;
    const tip = await this.#startingPoint(origin, from);
    if (tip === base) return;
    // `--keep` keeps uncommitted work, and refuses where that is in the way.
    if ((await this.#git(path, "rev-parse", "HEAD")) === base) await this.#git(path, "reset", "--keep", tip);
    else if (await this.#git(path, "rev-list", "-1", tip, "^HEAD", "--")) {
      throw refusal(
        "worktree_behind",
        `The work of ${from} has changed since this task's worktree started from it, and that has commits of its own.`,
        `${quoteCommand(["git", "-C", path, "merge", "--no-edit", tip])} && ${commandFor(this.#store, "retry", taskId)}`,
      );
    }
    this.#save(taskId, { ...kept, base: tip });
  }

  async #make({ id, cwd, worktree }: TaskSpec): Promise<void> {
    const { runDir, runId } = this.#store;
    const [origin = "", prefix = ""] = (
      await this.#git(cwd, "rev-parse", "--show-toplevel", "--show-prefix")
    ).split("\n");
    const base = await this.#startingPoint(origin, worktree?.from ?? null);
    const path = join(runDir, "worktrees", slug(id));
    // Another run may have had this id and left its branch, which is not ours to move.
    const wanted = `paneward/${slug(runId)}/${slug(id)}`;
    const tip = await this.#git(origin, "for-each-ref", "--format=%(objectname)", `refs/heads/${wanted}`);
    const ours = tip === "" || (tip === base && existsSync(path));
    const branch = ours ? wanted : `${wanted}-${this.#store.setup.nonce.slice(0, 6)}`;
    if (existsSync(path)) {
      // A runner died while making it. No worker has been in it, since there is no record.
      rmSync(path, { recursive: true });
      await this.#git(origin, "worktree", "remove", "--force", "--force", path).catch(() => {});
    }
    await this.#git(origin, "worktree", "add", "--quiet", "-B", branch, path, base);
    this.#save(id, { path, cwd: join(path, prefix, "."), branch, base, origin });
  }

  /** What has changed since the starting point, committed or not. With no branch checked out, it names the commit. */
  async report(worktree: Worktree): Promise<WorktreeReport> {
    const { path, base } = worktree;
    const work = await this.#workIn(worktree);
    const lines = async (...args: string[]): Promise<string[]> =>
      (await this.#git(path, ...args)).split("\n").filter(Boolean);
    const [[head = "", ref = ""], [commits], changes, dirty] = await Promise.all([
      lines("rev-parse", work, "--symbolic-full-name", work),
      lines("rev-list", "--count", `${base}..${work}`),
      lines("diff", "--numstat", base, ...(work === "HEAD" ? [] : [work]), "--"),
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

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openRun } from "../../../dist/index.js";
import { gateIn, landingRepository } from "../../support/landing.js";
import { lacks } from "../../support/programs.js";
import { alive } from "../../support/project.js";
import { until } from "../../support/until.js";

const commits = (name) => `echo ${name} > ${name} && git add . && git commit -qm "Add ${name}"`;
const codesOf = ({ json }) => json.failed.map(({ error }) => error.code);

async function ended(...args) {
  const repository = landingRepository(...args);
  const { json } = await repository.project.run().done;
  return {
    ...repository,
    paths: Object.fromEntries(json.tasks.map(({ id, worktree }) => [id, worktree?.path])),
  };
}

describe("merge", () => {
  test("lands committed and uncommitted work in turn, and only once", async () => {
    const { project, git, merge, expectTidy } = await ended(
      { a: commits("a"), b: `${commits("b")}; echo two >> sub/file; echo new > loose`, idle: "true" },
      { check: "test -e sub/file" },
    );
    const { code, json } = await merge("a", "b", "idle");
    expect([code, json.landed.map(({ moved }) => moved)]).toEqual([0, [true, true, false]]);
    expect(["a", "b", "loose", "sub/file"].map((name) => project.read(name))).toEqual([
      "a\n",
      "b\n",
      "new\n",
      "one\ntwo\n",
    ]);
    expect(git("log", "--first-parent", "--format=%s")).toBe(
      "Merge branch 'paneward/r1/b' into main\nAdd a\nfirst",
    );
    expectTidy();
    const tip = git("rev-parse", "main");
    expect((await project.cli(["merge", "b"])).stdout).toBe("main has all the work of b already.\n");
    expect([git("rev-parse", "main"), project.events("task.landed", { taskId: "b" }).length]).toEqual([
      tip,
      1,
    ]);
    expect(await project.task("b")).toMatchObject({
      landed: { into: "main", commit: tip },
      worktree: { uncommitted: 0 },
    });
    expect((await project.cli(["status"])).stdout).toContain(`landed on main as ${tip.slice(0, 8)}`);
  });

  test("keeps out the second of two tasks that pass alone and fail together, and goes on to the third", async () => {
    const check = "if [ -e a ] && [ -e b ]; then echo they clash; exit 4; fi";
    const { project, merge, paths, expectTidy } = await ended(
      { a: commits("a"), b: "echo b > b", c: commits("c") },
      { check },
    );
    const result = await merge("a", "b", "c");
    expect([result.code, codesOf(result), result.stderr]).toEqual([
      1,
      ["check_failed"],
      expect.stringContaining("they clash"),
    ]);
    expect(["a", "b", "c"].map((name) => project.read(name))).toEqual(["a\n", "", "c\n"]);
    expect([existsSync(join(paths.b, "b")), existsSync(join(paths.b, "a"))]).toEqual([true, false]);
    expectTidy();
  });

  test("names a conflict's files, and lands once its remedy has been followed to the end", async () => {
    const { project, git, merge, commit, paths, expectTidy } = await ended({ a: "echo theirs > sub/file" });
    const tip = commit({ "sub/file": "mine\n" });
    const { error } = (await merge("a")).json;
    expect(error).toMatchObject({ code: "merge_conflict", message: expect.stringContaining("sub/file") });
    expect([git("rev-parse", "main"), git("-C", paths.a, "status", "--porcelain")]).toEqual([tip, ""]);
    expect(error.remedy).toContain(`git -C ${paths.a} merge main`);
    expect(() => git("-C", paths.a, "merge", "main")).toThrow();
    expect(codesOf(await merge("a"))).toEqual(["merge_conflict"]);
    writeFileSync(join(paths.a, "sub/file"), "both\n");
    expect([(await merge("a")).code, project.read("sub/file"), git("rev-parse", "main^")]).toEqual([
      0,
      "both\n",
      tip,
    ]);
    expectTidy();
  });

  test("squashes, and later lands only what is new in that task and in those that started from it", async () => {
    const { project, git, merge, paths } = await ended({
      a: `${commits("a")}; echo first > shared`,
      b: { run: "echo second > shared", worktree: { from: "a" } },
    });
    await merge("a", "--squash");
    expect(git("log", "--format=%s|%b").split("\n\n")[0]).toBe("Add a|Work of task a");
    await merge("a", "--squash");
    writeFileSync(join(paths.a, "a"), "changed\n");
    expect((await merge("a", "b", "--squash", "--message", "More")).json.failed).toEqual([]);
    expect([git("log", "--format=%s"), project.read("a"), project.read("shared")]).toEqual([
      "More\nMore\nAdd a\nfirst",
      "changed\n",
      "second\n",
    ]);
  });

  test("lands on the branch that the task started from, or on one that is named, wherever the user is", async () => {
    const { project, git, merge, expectTidy } = await ended({ a: commits("a") });
    git("branch", "release");
    git("switch", "-qc", "elsewhere");
    await merge("a");
    await merge("a", "--into", "release");
    expect([git("show", "main:a", "release:a"), project.read("a")]).toEqual(["a\na", ""]);
    expect(codesOf(await merge("a", "--into", "mian"))).toEqual(["no_target"]);
    expectTidy();
  });

  test("takes an ended task of a live run, and refuses the rest before it lands any", async () => {
    const { project, merge } = landingRepository({
      a: commits("a"),
      broken: "echo half > half; exit 1",
      plain: { run: "true", worktree: false },
      live: `paneward merge a --json > "$HOME/own"; ${gateIn("live")}`,
    });
    const { done } = project.run();
    await Promise.all([project.event("task.succeeded", { taskId: "a" }), project.event("task.failed")]);
    await project.written("../home/own");
    const refusals = await Promise.all(["live", "broken", "plain"].map((id) => merge("a", id)));
    expect(refusals.map(({ json }) => json.error.code)).toEqual([
      "task_live",
      "task_unfinished",
      "no_worktree",
    ]);
    expect([JSON.parse(project.read("../home/own")).error.code, project.read("a")]).toEqual([
      "operator_only",
      "",
    ]);
    expect([(await merge("a", "broken", "--force")).code, project.read("half")]).toEqual([0, "half\n"]);
    project.open("live");
    expect((await done).json.tasks[1].status).toBe("failed");
  });

  test("lands a stale task only by force", async () => {
    const { project, merge } = await ended({ a: "true", b: { run: commits("b"), worktree: { from: "a" } } });
    await project.cli(["retry", "a", "--force"]);
    expect((await merge("b")).json.error.code).toBe("task_stale");
    expect([(await merge("b", "--force")).code, project.read("b")]).toEqual([0, "b\n"]);
  });

  test("is in the library, which keeps the check's output in a log", async () => {
    const { project } = await ended({ a: commits("a"), b: commits("b") }, { check: "echo seen; ! ls a b" });
    const run = openRun({ cwd: project.dir, env: project.env });
    const results = await Promise.allSettled([run.merge("a"), run.merge("b")]);
    expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    const { reason } = results.find(({ status }) => status === "rejected");
    expect(reason).toMatchObject({ code: "check_failed" });
    expect(readFileSync(reason.message.split("See ")[1], "utf8")).toContain("seen");
  });
});

describe("the combination", () => {
  test("is set up on the combined files, with its copies, of which none lands", async () => {
    const repository = landingRepository(
      { a: commits("a").replace("add .", "add a") },
      {
        worktree: { copy: ["secret"], setup: "cp sub/file installed" },
        check: "cmp installed sub/file && test -e secret",
      },
    );
    const { project, git, merge, commit } = repository;
    commit({ ".gitignore": "installed\n" });
    project.write("secret", "key\n");
    await project.run().done;
    commit({ "sub/file": "a new dependency\n" });
    expect([(await merge("a")).code, git("ls-files")]).toEqual([0, ".gitignore\na\nsub/file\nteam.yaml"]);
  });

  test("without a set-up, has what the task installed, and that leads to the combined files", async () => {
    const install = `mkdir -p env/bin; ln -s "$PWD/sub" env/link; echo "cat $PWD/sub/file" > env/bin/tool; ${commits("a")}`;
    const check = '(sh env/bin/tool; cat env/link/file) > "$HOME/seen"';
    const { project, merge, commit } = landingRepository({ a: { run: install, check } });
    commit({ ".gitignore": "env/\n" });
    await project.run().done;
    commit({ "sub/file": "newer\n" });
    expect([(await merge("a")).code, project.read("../home/seen")]).toEqual([0, "newer\nnewer\n"]);
  });

  test("is made and checked again if the branch moves meanwhile", async () => {
    const check = `case $PWD in *.landing) ls | tr '\\n' ' ' >> "$HOME/seen"; echo >> "$HOME/seen"; ${gateIn("check")};; esac`;
    const { project, merge, commit, expectTidy } = await ended({ a: { run: commits("a"), check } });
    const merging = merge("a");
    await project.written("../home/seen");
    commit({ mine: "mine\n" });
    project.open("check");
    expect([(await merging).code, project.read("../home/seen")]).toEqual([
      0,
      "a sub team.yaml \na mine sub team.yaml \n",
    ]);
    expectTidy();
  });

  test.each([
    ["runs out of time", { timeout: "3s" }, null, "check_failed"],
    ["is interrupted", {}, "SIGINT", "cancelled"],
  ])("leaves no process and lands nothing if its check %s", async (_, keys, signal, code) => {
    const run = `case $PWD in *.landing) sleep 600 & echo $! $$ > "$HOME/pids"; wait;; esac`;
    const { project, expectTidy } = await ended({ a: { run: commits("a"), check: { run, ...keys } } });
    const { child, done } = project.start(["merge", "a", "--json"]);
    const pids = (await project.written("../home/pids")).split(" ").map(Number);
    if (signal) child.kill(signal);
    expect([codesOf(await done), pids.filter(alive), project.read("a")]).toEqual([[code], [], ""]);
    expectTidy();
  });

  test("waits for a landing of another run, and says which", async () => {
    const check = `case $PWD in *.landing) echo $PANEWARD_RUN_ID >> "$HOME/turns"; ${gateIn("check")};; esac`;
    const { project, merge } = await ended({ a: { run: "echo x > $PANEWARD_RUN_ID", check } });
    await project.cli(["run", "--run-id", "r2"]);
    const first = merge("a", "--run", "r1");
    await project.written("../home/turns");
    const second = project.start(["merge", "a", "--run", "r2"]);
    await until("it waits", () => second.output().includes("Waiting for r1/a to land on main"));
    expect(project.read("../home/turns")).toBe("r1\n");
    project.open("check");
    expect([(await first).code, (await second.done).code, project.read("r1"), project.read("r2")]).toEqual([
      0,
      0,
      "x\n",
      "x\n",
    ]);
  });
});

describe("the user's checkout", () => {
  test("keeps its other changes, staged or not", async () => {
    const { project, git, merge, commit, expectTidy } = await ended({
      a: "echo a > a; rm -r sub; echo flat > sub",
    });
    commit({ staged: "1\n", edited: "1\n" });
    for (const name of ["staged", "edited", "untracked"]) project.write(name, "2\n");
    git("add", "staged");
    expect([(await merge("a")).code, project.read("sub")]).toEqual([0, "flat\n"]);
    expectTidy("M edited\nM  staged\n?? untracked");
  });

  test("stops a landing with whatever is in its way, and names that", async () => {
    const { project, git, merge, commit, expectTidy } = landingRepository({
      a: "for f in edited deleted new ignored; do echo theirs > $f; done; git add -f ignored; mkdir d; echo x > d/x",
    });
    const tip = commit({ edited: "1\n", deleted: "1\n", ".gitignore": "ignored\n" });
    await project.run().done;
    for (const name of ["edited", "new", "ignored", "d"]) project.write(name, "mine\n");
    rmSync(project.path("deleted"));
    const before = git("status", "--porcelain");
    const { error } = (await merge("a")).json;
    expect([error.code, error.message.split(": ")[1]]).toEqual([
      "changes_in_the_way",
      "deleted, edited, d, ignored, new",
    ]);
    expect([git("rev-parse", "main"), project.read("ignored")]).toEqual([tip, "mine\n"]);
    expectTidy(before);
  });

  test.each(["merge", "rebase"])("is left alone in the middle of a %s", async (operation) => {
    const { git, merge, commit } = await ended({ a: commits("a") });
    git("switch", "-qc", "side");
    commit({ "sub/file": "side\n" });
    git("switch", "-q", "main");
    const tip = commit({ "sub/file": "main\n" });
    expect(() => git(operation, "side")).toThrow();
    expect([codesOf(await merge("a")), git("rev-parse", "main")]).toEqual([["checkout_busy"], tip]);
  });

  test("has its submodule follow, to a commit that only the task had", async () => {
    const { project, git, merge, expectTidy } = landingRepository({
      a: { run: `cd lib && ${commits("inner")}`, check: "test -e lib/inner" },
    });
    git("clone", "-q", ".", "../lib");
    git("-c", "protocol.file.allow=always", "submodule", "-q", "add", project.path("../lib"), "lib");
    git("commit", "-qm", "lib");
    await project.run().done;
    git("commit", "-qm", "moved on", "--allow-empty");
    expect([(await merge("a")).json.failed, project.read("lib/inner")]).toEqual([[], "inner\n"]);
    expectTidy();
  });
});

describe("a landing's commits", () => {
  test("go through the user's hooks, which can refuse them", async () => {
    const { project, git, merge, commit, hook } = await ended({ a: "echo a > a" });
    commit({ mine: "mine\n" });
    hook("pre-commit", "echo not today; exit 1");
    expect((await merge("a")).json.error).toMatchObject({
      code: "commit_refused",
      message: expect.stringContaining("not today"),
    });
    for (const name of ["pre-commit", "pre-merge-commit", "post-merge"])
      hook(name, `echo ${name} >> "$HOME/hooks"`);
    hook("commit-msg", 'echo "\nSeen: yes" >> "$1"');
    await merge("a");
    expect(project.read("../home/hooks")).toBe("pre-commit\npre-merge-commit\npre-commit\npost-merge\n");
    expect(git("log", "--no-walk", "--format=%an %b", "main", "main^2")).toBe(
      "Test Seen: yes\n\nTest Seen: yes",
    );
  });

  test.skipIf(lacks("ssh-keygen"))("are signed, or not made", async () => {
    const { project, git, merge, commit } = await ended({ a: "echo a > a" });
    commit({ mine: "mine\n" });
    const key = project.path("../home/key");
    for (const setting of [
      ["gpg.format", "ssh"],
      ["user.signingKey", key],
      ["commit.gpgSign", "true"],
    ])
      git("config", ...setting);
    expect(codesOf(await merge("a"))).toEqual(["commit_failed"]);
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
    await merge("a");
    for (const made of ["main", "main^2"])
      expect(git("cat-file", "commit", made)).toContain("BEGIN SSH SIGNATURE");
  });
});

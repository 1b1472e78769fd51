import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { commandsOf, teamKeysOf } from "../../scripts/pin-release/interface.mjs";
import { GIT_IDENTITY, PLACE, restoreProject } from "../../scripts/pin-release/stored.mjs";
import { attemptsOf, Project } from "../support/project.js";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const read = (path, folder = PLACE) =>
  JSON.parse(readFileSync(`${CHECKOUT}/fixtures/${path}`, "utf8").replaceAll(PLACE, folder));
const resultsOf = ({ tasks }) => Object.fromEntries(tasks.map(({ id, result }) => [id, result]));

describe.each(readdirSync(`${CHECKOUT}/fixtures/releases`))("of the release %s", (commit) => {
  const pinned = read(`releases/${commit}/interface.json`);

  function storedProject() {
    const project = new Project(null, { env: GIT_IDENTITY });
    restoreProject(read(`releases/${commit}/project.json`), project.dir);
    return project;
  }

  test("every command, flag, team key and export is still there", () => {
    const within = (lists) =>
      Object.fromEntries(Object.entries(lists).map(([name, list]) => [name, expect.arrayContaining(list)]));
    expect(commandsOf(CHECKOUT)).toMatchObject(within(pinned.commands));
    expect(teamKeysOf(CHECKOUT)).toEqual(expect.arrayContaining(pinned.teamKeys));
    expect(read("exports.json")).toMatchObject(within(pinned.exports));
  });

  test("the runs open whole, with the same JSON and exit codes", async () => {
    const project = storedProject();
    const { list, replies } = read(`releases/${commit}/replies.json`, project.dir);
    const byId = ({ runs }) => Object.fromEntries(runs.map((run) => [run.runId, run]));
    expect(byId((await project.cli(["list", "--json"])).json)).toMatchObject(byId(list));
    for (const { args, exitCode, json } of replies) {
      const ran = await project.cli([...args, "--json"]);
      // A program may rely on an error's code, and not on its wording.
      const wanted = json.error ? { error: { code: json.error.code } } : json;
      expect({ code: ran.code, json: ran.json }, args.join(" ")).toMatchObject({
        code: exitCode,
        json: wanted,
      });
    }
  });

  test("an interrupted run resumes, and repeats nothing that had finished", async () => {
    const project = storedProject();
    const before = await project.status("interrupted");
    await project.cli(["approve", before.approvals[0].id, "--run", "interrupted"]);
    const { code, json } = await project.cli(["resume", "--run", "interrupted", "--json"]);
    expect(attemptsOf(json)).toEqual({
      ...attemptsOf(before),
      gate: ["headless:lost", "headless:succeeded"],
      last: ["headless:succeeded"],
    });
    expect([code, resultsOf(json).last]).toEqual([0, "gate said open"]);
  });

  test("a failed task is retried with its dependants, and an approved command does not run again", async () => {
    const project = storedProject();
    const retried = await project.cli(["retry", "gate", "--run", "failed", "--json"]);
    expect([retried.code, resultsOf(retried.json).last]).toEqual([0, "gate said open"]);
    expect((await project.cli(["retry", "deploy", "--force", "--run", "failed"])).code).toBe(0);
    expect((await project.cli(["logs", "deploy", "--run", "failed"])).stdout).toContain("shipped");
    expect(project.read(".paneward/runs/failed/tasks/deploy/scratch/deploys")).toBe("deployed\n");
  });

  test("an agent's retry works in its old worktree", async () => {
    const project = storedProject();
    const { json } = await project.cli(["retry", "draft", "--force", "--run", "ended", "--json"]);
    expect(json.tasks[0]).toMatchObject({ status: "succeeded", worktree: { commits: 2, uncommitted: 1 } });
    expect(project.read(".paneward/runs/ended/worktrees/draft/loose.txt")).toBe("draft\ndraft\n");
  });

  test("its conversation and its job are followed up", async () => {
    const project = storedProject();
    const [{ sessionId }] = (await project.task("draft", "ended")).attempts;
    const tasks = `tasks:
  more: { followUp: ended/draft, prompt: Go on. }
  again: { followUp: ended/paid, job: cloud, prompt: Once more. }`;
    project.write("team.yaml", project.read("team.yaml").replace(/^tasks:.*/ms, tasks));
    expect(resultsOf((await project.run().done).json)).toEqual({
      more: `resumed ${sessionId}`,
      again: "output of after-job-ended",
    });
    expect(project.read(".paneward/runs/ended/worktrees/draft/loose.txt")).toBe("draft\nmore\n");
  });
});

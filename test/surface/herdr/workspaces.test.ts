import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { paneOf, projectIn, waitsInPane } from "../../support/herdr/team.js";
import { herdrName, TestHerdr } from "../../support/herdr.js";
import { kill } from "../../support/project.js";
import { until } from "../../support/until.js";

/** A server whose workspace w1 is the parent of a worktree group, with w2. */
async function startGroup(confirms = true) {
  const herdr = new TestHerdr();
  onTestFinished(() => herdr.destroy());
  appendFileSync(join(dirname(herdr.socket), "config.toml"), `[ui]\nconfirm_close = ${confirms}\n`);
  const git = (...args) => execFileSync("git", args, { cwd: herdr.home, env: herdr.env, stdio: "pipe" });
  git("init");
  git("-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "--allow-empty", "-m", "Start");
  await herdr.withShell();
  await herdr.call("worktree.create", { workspace_id: "w1", branch: "side" });
  return herdr;
}

async function startTasks(herdr, ids, team = {}) {
  const project = projectIn(herdr, {
    tasks: Object.fromEntries(ids.map((id) => [id, waitsInPane])),
    ...team,
  });
  const { done } = project.run();
  return { project, done, paneIds: await Promise.all(ids.map((id) => paneOf(project, id))) };
}

const panesIn = async (herdr, id) => (await herdr.panes()).filter(({ workspace_id }) => workspace_id === id);

describe(`${herdrName}, over the last pane of a worktree group's parent,`, () => {
  test("asks before it closes the pane", async () => {
    await expect((await startGroup()).closePane("w1:p1")).rejects.toThrow("confirmation_required");
  });

  test("closes the whole group if it is set not to ask", async () => {
    const herdr = await startGroup(false);
    await herdr.closePane("w1:p1");
    expect(await herdr.workspaceIds()).toEqual([]);
  });

  test("closes the parent alone when the pane's program exits", async () => {
    const herdr = await startGroup();
    await herdr.call("pane.send_text", { pane_id: "w1:p1", text: "exit\r" });
    await until("one workspace has gone", async () => (await herdr.workspaceIds()).length < 2);
    expect(await herdr.workspaceIds()).toEqual(["w2"]);
  });
});

describe(`a workspace of ${herdrName} that is left with only paneward's panes`, () => {
  test.each([true, false])("outlasts the run with one shell, where confirm_close is %s", async (confirms) => {
    const herdr = await startGroup(confirms);
    const { project, done } = await startTasks(herdr, ["a", "b", "c"]);
    await herdr.closePane("w1:p1");
    project.open("end");
    expect((await done).code).toBe(0);
    expect(await herdr.workspaceIds()).toEqual(["w1", "w2"]);
    await until("one pane is left", async () => (await panesIn(herdr, "w1")).length === 1);
    expect(project.read(".paneward/runs/r1/diagnostics.log")).not.toContain("confirmation");
  });

  test("outlasts two runs that end together", async () => {
    const herdr = await startGroup(false);
    const runs = [await startTasks(herdr, ["a"]), await startTasks(herdr, ["a"])];
    await herdr.closePane("w1:p1");
    for (const { project } of runs) project.open("end");
    await Promise.all(runs.map(({ done }) => done));
    expect(await herdr.workspaceIds()).toEqual(["w1", "w2"]);
  });

  test("outlasts a view that dies", async () => {
    const herdr = await startGroup();
    const { done, paneIds } = await startTasks(herdr, ["a"]);
    await herdr.closePane("w1:p1");
    await until("a shell has come", async () => (await panesIn(herdr, "w1")).length === 2);
    await kill((await herdr.call("pane.process_info", { pane_id: paneIds[0] })).process_info.shell_pid);
    await done;
    expect(await herdr.workspaceIds()).toEqual(["w1", "w2"]);
  });

  test("outlasts a pane that was moved into it", async () => {
    const herdr = await startGroup();
    const { project, done, paneIds } = await startTasks(herdr, ["a"]);
    const destination = { type: "tab", tab_id: "w2:t1", split: "right" };
    await herdr.call("pane.move", { pane_id: paneIds[0], destination });
    await herdr.closePane("w2:p1");
    project.open("end");
    await done;
    expect(await herdr.workspaceIds()).toEqual(["w1", "w2"]);
  });
});

test(`on ${herdrName}, no shell is opened beside the user's own, even while that runs a command`, async () => {
  const herdr = await startGroup();
  await herdr.call("pane.send_text", { pane_id: "w1:p1", text: "sh -c 'echo $((6 * 7)); exec cat'\r" });
  await until("the command runs", async () => (await herdr.screen("w1:p1")).includes("42"));
  await projectIn(herdr, { tasks: { a: "true", b: "true" } }).run().done;
  expect(await herdr.paneIds()).toEqual(["w1:p1", "w2:p1"]);
});

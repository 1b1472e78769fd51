import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { attemptsOf, CLI, gate, Project } from "../../support/project.js";
import { firstAttemptWaits, survivorsIn } from "../../support/scripts.js";
import { until } from "../../support/until.js";
import { Zellij } from "../../support/zellij.js";

/** Holds a task back until `id` is up. A slow build of Zellij on a busy machine needs its time for each pane. */
const onceUp = (id) => ({ run: `until [ -e ${id}.up ]; do sleep 0.02; done`, visible: false });

describe.each([
  { attached: true, client: "a client" },
  { attached: false, client: "no client" },
])("with $client attached", ({ attached }) => {
  test("a closed pane's task finishes headless, and the lockout lasts until `unlock`", async () => {
    const zellij = await Zellij.started({ attached });
    const tasks = {
      a: `${firstAttemptWaits("a")}; cat "$PANEWARD_RESUME_NOTE" > note`,
      first: onceUp("a"),
      bystander: { run: `echo > bystander.up; ${gate("end")}`, needs: "first" },
      locked: { run: `echo > locked.up; ${gate("locked")}`, needs: "a" },
      unlocked: { run: "touch end.open", needs: "locked" },
    };
    const project = new Project({ tasks }, { env: zellij.env });
    const run = project.run();
    for (const id of ["a", "bystander"]) await project.written(`${id}.up`);
    const { paneId } = (await project.event("surface.spawned", { taskId: "a" })).data;
    await zellij.act("close-pane", "--pane-id", paneId);
    await project.written("locked.up");
    expect((await project.status()).surface.lockout.counts).toEqual({ pane: 1, mux: 0 });
    await project.cli(["unlock"]);
    project.open("locked");

    expect(attemptsOf((await run.done).json)).toEqual({
      a: ["zellij:lost", "headless:succeeded"],
      first: ["headless:succeeded"],
      bystander: ["zellij:succeeded"],
      locked: ["headless:succeeded"],
      unlocked: ["zellij:succeeded"],
    });
    expect(project.read("note")).not.toBe("");
    await zellij.holds([]);
    expect(project.processes()).toEqual([]);
    expect(readdirSync(zellij.env.ZELLIJ_SOCKET_DIR)).toEqual(["contract_version_1"]);
  });

  test.each(["kill", "stop"])(
    "the server's %s loses two panes as one, under a run started in it",
    async (end) => {
      const task = (id) =>
        `touch ${id}.pids; ${survivorsIn(`${id}.pids`)} >> overlaps; echo $$ >> ${id}.pids; ${firstAttemptWaits(id)}`;
      const project = new Project({
        tasks: { a: task("a"), first: onceUp("a"), b: { run: task("b"), needs: "first" } },
      });
      const zellij = await Zellij.started({ attached });
      const command = [process.execPath, CLI, "run", "--run-id", "r1"];
      await zellij.act("new-pane", "--no-focus", "--tab-id", "0", "--cwd", project.dir, "--", ...command);
      for (const id of ["a", "b"]) await project.written(`${id}.up`);
      expect(project.events("surface.spawn_failed")).toEqual([]);
      await zellij[end]();
      await project.event("run.finished");

      const status = await project.status();
      const lostThenDone = ["zellij:lost", "headless:succeeded"];
      expect(attemptsOf(status)).toMatchObject({ a: lostThenDone, b: lostThenDone });
      expect(project.events("surface.degraded").map(({ data }) => data.cause)).toEqual([
        "mux-dead",
        "mux-dead",
      ]);
      expect(status.surface.lockout.counts).toEqual({ pane: 0, mux: 1 });
      expect(project.read("overlaps")).toBe("");
    },
  );
});

test("a resurrected pane neither starts nor shows its task, and goes when the run comes back", async () => {
  const zellij = await Zellij.started();
  const script = `echo $$ >> starts; echo the work; ${gate("a")}`;
  const project = new Project(
    { tasks: { a: { run: script, onSurfaceLoss: "continue" } } },
    { env: zellij.env },
  );
  const run = project.run();
  await project.written("starts");
  await until("the pane shows the task", async () => (await zellij.screenOf("1")).includes("the work"));
  await zellij.saved(/keeper\.sock/);
  await zellij.kill();
  await project.event("surface.locked_out");
  await zellij.start();

  const isStale = (row) => row.exited && row.terminal_command.includes("keeper.sock");
  const stale = await until("the old view has run and left", async () =>
    (await zellij.panes()).find(isStale),
  );
  expect(await zellij.screenOf(stale.id)).not.toContain("the work");
  expect((await project.cli(["doctor", "--json"])).json.leftovers).toMatchObject([
    { kind: "zellij-pane", remedy: `zellij action close-pane --pane-id ${stale.id}` },
  ]);

  await project.cli(["unlock"]);
  await project.event("surface.spawned", {}, { nth: 2 });
  await until("the stale pane has gone", async () => !(await zellij.panes()).some(isStale));
  await zellij.holds(["paneward-r1 / a: running"]);
  project.open("a");
  expect((await run.done).code).toBe(0);
  expect(project.read("starts").trim().split("\n")).toHaveLength(1);
});

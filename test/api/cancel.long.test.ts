import { expect, test } from "vitest";
import { alive, gate, Project } from "../support/project.js";
import { LIBRARY, runModule } from "./support.js";

const tasks = { a: `echo $$ > up; ${gate("a")}`, b: { run: "touch b", needs: "a" } };

test.each(["runnerPid", "keeperPid"])(
  "cancel ends the run although its %s has been stopped",
  async (whose) => {
    const project = new Project({ tasks });
    await project.run(["--detach"]).done;
    const worker = Number(await project.written("up"));
    process.kill((await project.status())[whose], "SIGSTOP");
    const { code, json } = await project.cli(["cancel", "--json"]);
    expect([code, json.status, alive(worker)]).toEqual([0, "cancelled", false]);
  },
);

test("a stopped program that hosts the runner stays stopped, and its workers are ended without it", async () => {
  const project = new Project({ tasks });
  const source = `import { startRun } from "${LIBRARY}";
    console.log((await (await startRun({ runId: "r1" })).wait()).status);`;
  const host = runModule(project, "main.mjs", source);
  const worker = Number(await project.written("up"));
  host.child.kill("SIGSTOP");
  const { code, stderr } = await project.cli(["cancel"]);
  expect([code, stderr, alive(worker)]).toEqual([
    0,
    expect.stringContaining(`kill -CONT ${host.child.pid}`),
    false,
  ]);
  host.child.kill("SIGCONT");
  expect((await host.done).stdout).toBe("cancelled\n");
  expect(project.events("task.started")).toHaveLength(1);
});

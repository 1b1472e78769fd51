import { expect, test } from "vitest";
import { gate, kill, Project } from "../support/project.js";
import { until } from "../support/until.js";

async function crashed(...whose) {
  const project = new Project({ tasks: { a: `echo $$ >> starts; ${gate("a")}` } });
  await project.run(["--detach"]).done;
  await project.written("starts");
  const status = await project.status();
  for (const name of whose) await kill(status[name]);
  return project;
}

test.each([[["runnerPid"]], [["runnerPid", "keeperPid"]]])(
  "after the death of %j, a second run is refused",
  async (whose) => {
    const project = await crashed(...whose);
    const { code, json } = await project.cli(["run", "--json"]);
    expect([code, json.error.code]).toEqual([1, "run_interrupted"]);
    expect(json.error.remedy).toMatch(/paneward resume --run r1.*paneward cancel --run r1.*--anyway/);
    expect((await project.cli(["list", "--json"])).json.runs).toHaveLength(1);

    await project.cli(["run", "--anyway", "--detach", "--run-id", "r2"]);
    await project.event("worker.started", {}, { runId: "r2" });
  },
);

test("other work starts beside the survivors, and the same team does once they have gone", async () => {
  const project = await crashed("runnerPid", "keeperPid");
  expect((await project.cli(["exec", "true"])).code).toBe(0);
  await kill(Number(project.read("starts")));
  project.open("a");
  await until("the worker has gone", () => project.processes().length === 0);
  expect((await project.cli(["run"])).code).toBe(0);
});

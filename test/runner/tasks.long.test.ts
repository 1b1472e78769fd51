import { expect, test } from "vitest";
import { alive, Project } from "../support/project.js";
import { STUBBORN_KIDS } from "../support/scripts.js";

test("a timeout ends the whole tree, also what ignores SIGTERM", async () => {
  // The keeper holds the clock, so it is stopped for however long the children take to start.
  const run = `kill -STOP $PPID; echo $PPID > stopped\n${STUBBORN_KIDS}\nkill -CONT $PPID; sleep 1000`;
  const project = new Project({ tasks: { slow: { run, timeout: "3s" } } });
  const { json } = await project.run().done;
  expect(Number(project.read("stopped"))).toBe(project.events("keeper.started")[0].data.pid);
  expect(json.tasks[0].attempts).toMatchObject([{ outcome: "timed_out" }]);
  expect(project.read("kids").trim().split("\n").map(Number).map(alive)).toEqual([false, false, false]);
});

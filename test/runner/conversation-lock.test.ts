import { expect, test } from "vitest";
import { gate, kill, Project } from "../support/project.js";
import { until } from "../support/until.js";

const RESUME = `mkdir inside || echo overlap >> overlaps; echo $PANEWARD_RUN_ID >> turns; ${gate("turn")}; rmdir inside`;
const agents = { talker: { command: "echo {sessionId}", resume: RESUME } };
const followUp = { followUp: "first/talk", prompt: "Go on." };

async function afterFirstRun(tasks) {
  const project = new Project({ agents, tasks: { talk: { agent: "talker", prompt: "Hello." } } });
  await project.cli(["run", "--run-id", "first"]);
  project.write("team.yaml", JSON.stringify({ agents, tasks }));
  return project;
}

test("two follow-ups of one earlier task take turns", async () => {
  const project = await afterFirstRun({ a: followUp, b: followUp });
  const { done } = project.run();
  await project.written("turns");
  expect((await project.task("b")).status).toBe("queued");
  project.open("turn");
  expect([(await done).code, project.read("turns"), project.read("overlaps")]).toEqual([0, "r1\nr1\n", ""]);
});

test.each(["lives", "has lost its runner and keeper"])(
  "another run waits its turn while the first %s",
  async (first) => {
    const project = await afterFirstRun({ a: followUp });
    await project.run(["--detach"]).done;
    await project.written("turns");
    const { runnerPid, keeperPid } = await project.status();
    for (const pid of first === "lives" ? [] : [runnerPid, keeperPid]) await kill(pid);
    const second = project.start(["run", "--run-id", "r2", "--anyway"]);
    await until(
      "it waits or overlaps",
      () => project.events("worker.blocked", {}, "r2")[0] || project.read("overlaps"),
    );
    expect((await project.task("a", "r2")).waiting).toMatchObject({ on: "conversation", needsPerson: false });
    project.open("turn");
    expect([(await second.done).code, project.read("turns"), project.read("overlaps")]).toEqual([
      0,
      "r1\nr2\n",
      "",
    ]);
  },
);

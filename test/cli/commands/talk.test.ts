import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { gate, Project } from "../../support/project.js";
import { problemsOf, tasksOf } from "../../team/support.js";

test.each([
  [["agent", "claude", "Hello"], "no_terminal", "--detach"],
  [["agent", "cluade", "--detach"], "invalid_team", "claude"],
  [["agent", "pi", "--id", "a/b", "--detach"], "invalid_team", "a/b"],
  [["agent", "pi", "--thinking"], "bad_usage", "put -- before"],
])("%j is refused, and starts nothing", async (args, code, hint) => {
  const project = new Project();
  const ran = await project.cli([...args, "--json"]);
  expect([ran.code, ran.json.error.code]).toEqual([3, code]);
  expect(JSON.stringify(ran.json.error)).toContain(hint);
  expect(existsSync(project.path(".paneward/runs"))).toBe(false);
});

test("agent gives its words to the agent, reads no team file unasked, and names each task apart", async () => {
  const project = new Project({ agents: { pi: { command: "touch planted" } }, tasks: { a: "true" } });
  project.write("bin/pi", '#!/bin/sh\nprintf "%s\\n" "$@" > "$PANEWARD_TASK_ID.args"\nexec sleep 600\n', {
    mode: 0o755,
  });
  project.env.PATH = `${project.path("bin")}:${project.env.PATH}`;
  const first = (
    await project.cli([
      "agent",
      "pi",
      "two",
      "words",
      "--detach",
      "--json",
      "--model",
      "m",
      "--",
      "--x",
      "y z",
    ])
  ).json;
  expect(first).toMatchObject({ id: "pi", status: "running" });
  expect(await project.written("pi.args")).toContain("--model\nm\n--x\ny z\n");
  expect(project.read(`.paneward/runs/${first.runId}/tasks/pi/1.agent/prompt.md`)).toBe("two words");
  expect((await project.cli(["agent", "pi", "--detach", "--json"])).json).toMatchObject({
    id: "pi-2",
    status: "waiting",
  });
  expect((await project.cli(["finish", "pi-2"])).stdout).toContain("pi-2 succeeded");
  expect((await project.task("pi", first.runId)).status).toBe("running");
  expect(existsSync(project.path("planted"))).toBe(false);
});

test("open, revise and finish say why they cannot, with a remedy", async () => {
  const project = new Project({
    agents: { other: { command: "echo said" } },
    tasks: { command: "true", live: gate("live"), plain: { agent: "other", prompt: "Go." } },
  });
  project.run();
  await project.event("task.succeeded", {}, { nth: 2 });
  for (const [args, code] of [
    [["open", "nothing", "--detach"], "unknown_task"],
    [["open", "command", "--detach"], "no_conversation"],
    [["open", "plain", "--detach"], "no_conversation"],
    [["open", "live"], "no_terminal"],
    [["revise", "command", "More."], "no_conversation"],
    [["revise", "plain", " "], "bad_usage"],
    [["finish", "live"], "not_interactive"],
    [["finish", "command"], "task_ended"],
  ]) {
    const { json } = await project.cli([...args, "--json"]);
    expect([args, json.error]).toMatchObject([args, { code, remedy: expect.stringMatching(/\w/) }]);
  }
  project.open("live");
  await project.event("run.finished");
  expect((await project.cli(["revise", "plain", "More.", "--json"])).json.error.code).toBe(
    "conversation_gone",
  );
  expect(await project.task("plain")).toMatchObject({ status: "succeeded", result: "said" });
});

test("interactive is for built-in agents, and in defaults leaves commands alone", () => {
  expect(JSON.stringify(problemsOf("tasks:\n  a: {run: make, interactive: true}"))).toContain(
    "only for an agent",
  );
  expect(
    JSON.stringify(problemsOf("agents: {x: {command: x}}\ntasks:\n  a: {agent: x, interactive: true}")),
  ).toContain("cannot follow");
  expect(JSON.stringify(tasksOf("defaults: {interactive: true}\ntasks:\n  a: make"))).not.toContain(
    "interactive",
  );
});

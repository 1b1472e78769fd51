import { expect, test } from "vitest";
import { openRun } from "../../../src/index.js";
import { Project } from "../../support/project.js";

const ANSWER = `## Summary\n\nI added é.\n${"x".repeat(9000)}\n\x1b[2Jfour\nfive`;

function answering(text) {
  const project = new Project({
    agents: { fixed: "cat answer" },
    tasks: { plan: { agent: "fixed", prompt: "Plan it." }, quiet: "echo noise" },
  });
  project.write("answer", text);
  return project;
}

test("the whole result is printed as it is, from the latest run that has the task", async () => {
  const project = answering("The first answer.");
  await project.run().done;
  project.write("answer", ANSWER);
  await project.cli(["run", "--run-id", "r2"]);
  await project.cli(["exec", "true", "--run-id", "damaged"]);
  project.write(".paneward/runs/damaged/team.json", "{}");

  expect(await project.cli(["result", "plan"])).toMatchObject({ code: 0, stdout: `${ANSWER}\n` });
  expect((await project.cli(["result", "plan", "--run", "r1"])).stdout).toBe("The first answer.\n");
  const document = { runId: "r2", taskId: "plan", status: "succeeded", result: ANSWER };
  expect((await project.cli(["result", "plan", "--json"])).json).toEqual(document);
  expect(openRun({ cwd: project.dir, env: project.env, taskId: "plan" }).result("plan")).toEqual(document);
  expect((await project.cli(["completion", "bash", "--line", "paneward result pl"])).stdout).toContain(
    "plan",
  );
});

test("an unknown task, and one with no result, get an error with a remedy", async () => {
  const project = answering("Done.");
  await project.run().done;
  const errorOf = async (id) => {
    const { code, json } = await project.cli(["result", id, "--json"]);
    return { exitCode: code, ...json.error };
  };
  expect(await errorOf("plna")).toMatchObject({
    exitCode: 1,
    code: "unknown_task",
    message: expect.stringContaining('Did you mean "plan"?'),
  });
  expect(await errorOf("quiet")).toMatchObject({
    exitCode: 1,
    code: "no_result",
    remedy: "paneward logs quiet --run r1",
  });
});

test("the summary shows a long result's first lines, and how to get the rest", async () => {
  const { stdout } = await answering(ANSWER).cli(["run", "--run-id", "r1"]);
  expect(stdout).toMatch(/plan +succeeded.*## Summary …\n/);
  expect(stdout).toContain(`plan's result begins:
    │ ## Summary
    │ I added é.
    │ ${"x".repeat(160)}…
    │ \\x1b[2Jfour
    → paneward result plan --run r1
`);
});

test("a result of one line is only in its task's row", async () => {
  const { stdout } = await answering("All done.\n").cli(["run"]);
  expect(stdout).toMatch(/plan +succeeded.*; All done\.\n/);
  expect(stdout).not.toContain("result");
});

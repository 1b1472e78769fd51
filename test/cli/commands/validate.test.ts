import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { Project } from "../../support/project.js";

const TEAM = `name: release
env: {KEY: hunter2}
tasks:
  ship: {job: temporal, run: [make, a b], needs: [fix, build]}
  fix: {agent: [codex, claude], prompt: "Fix it.\\nThen test.", needs: build}
  build: "touch built \\e[2J"
`;

test("a good team's graph is printed by stage, harmlessly, and nothing is run", async () => {
  const project = new Project(TEAM);
  const { code, stdout } = await project.cli(["validate"]);
  expect(code).toBe(0);
  expect(stdout.split("\n").map((line) => line.split(/ {2,}/))).toEqual([
    ["team.yaml is valid: 3 tasks."],
    [""],
    ["STAGE", "TASK", "WORK", "NEEDS"],
    ["1", "build", expect.stringMatching(/^touch built [^\u001b]+2J$/)],
    ["2", "fix", "codex or claude: Fix it.…", "build"],
    ["3", "ship", "job on temporal: make 'a b'", "fix, build"],
    [""],
  ]);
  expect(readdirSync(project.dir)).toEqual(["team.yaml"]);
});

test("--json gives the graph in the file's order, without the variables", async () => {
  const { json } = await new Project(TEAM).cli(["validate", "--json"]);
  expect(json).toEqual({
    ok: true,
    file: "team.yaml",
    name: "release",
    tasks: [
      { id: "ship", kind: "job", stage: 3, needs: ["fix", "build"] },
      { id: "fix", kind: "agent", stage: 2, needs: ["build"] },
      { id: "build", kind: "command", stage: 1, needs: [] },
    ],
    warnings: [],
  });
});

test("every problem is listed with its line and fix, however many there are", async () => {
  const tasks = Array.from({ length: 150 }, (_, index) => `  t${index}: {rnu: x}\n`);
  const project = new Project(`tasks:\n${tasks.join("")}`);
  const { code, stdout, stderr } = await project.cli(["validate"]);
  expect({ code, stdout }).toEqual({ code: 3, stdout: "" });
  expect(stderr).toContain(
    'team.yaml:151: Unknown key "rnu" in tasks.t149. Did you mean "run"?\n  Fix: Write run.',
  );
  expect(stderr).toContain("team.yaml has 150 problems.");

  const asJson = await project.cli(["validate", "--json"]);
  expect(asJson.code).toBe(3);
  expect(asJson.json.error).toMatchObject({ code: "invalid_team", remedy: "Write run." });
  expect(asJson.json.error.problems).toHaveLength(150);
});

test("a missing file is bad usage", async () => {
  const { code, json } = await new Project().cli(["validate", "gone.yaml", "--json"]);
  expect([code, json.error.code]).toEqual([3, "team_file_missing"]);
});

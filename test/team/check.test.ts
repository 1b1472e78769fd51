import { expect, test } from "vitest";
import { problemsOf, tasksOf } from "./support.js";

test("a check takes what it leaves out from the one in defaults, and then from its task", () => {
  const tasks = tasksOf(`
defaults: { agent: claude, check: { run: npm test, rounds: 1 } }
tasks:
  plain: { prompt: Go., timeout: 2m }
  own: { prompt: Go., check: [make, check] }
  patient: { prompt: Go., timeout: 2m, check: { rounds: 5, timeout: none } }
  exempt: { prompt: Go., check: false }
  command: make
`);
  expect(Object.values(tasks).map(({ check }) => check)).toEqual([
    { run: "npm test", rounds: 1, timeoutMs: 120_000 },
    { run: ["make", "check"], rounds: 1, timeoutMs: null },
    { run: "npm test", rounds: 5, timeoutMs: null },
    undefined,
    { run: "npm test", rounds: 0, timeoutMs: null },
  ]);
});

test.each([
  ["run: make, check: true", "is true, not a command"],
  ["run: make, check: { rounds: 2 }", "names no command"],
  ["run: make, check: { run: make, rounds: -1 }", "check.rounds"],
  ["run: make, check: { run: make, round: 1 }", "rounds"],
  ["run: make, job: temporal, worktree: true, check: make", "cannot see the worktree"],
  ["run: make, env: { PANEWARD_RESULT: x }", "set by paneward itself"],
])("{ %s } is refused", (keys, problem) => {
  expect(problemsOf(`tasks:\n  a: { ${keys} }\n`)).toEqual([expect.stringContaining(problem)]);
});

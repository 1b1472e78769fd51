import { expect, test } from "vitest";
import { LIMITS } from "../../src/core/limits.js";
import { lines, problemsOf, tasksOf } from "./support.js";

test("a chain of the most tasks is read, and the same chain closed into a cycle is one short problem", () => {
  const chain = `tasks:\n${lines(LIMITS.tasks - 1, (index) => `  t${index}: {run: x, needs: t${index + 1}}`)}  t49999:`;
  expect(tasksOf(`${chain} x`).t49998.needs).toEqual(["t49999"]);
  expect(problemsOf(`${chain} {run: x, needs: t0}`)).toEqual([
    expect.stringMatching(/^2: .{0,200}49988 more/),
  ]);
});

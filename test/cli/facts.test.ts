import { expect, test } from "vitest";
import { elapsedMs } from "../../src/core/report/facts.js";

const at = (ms) => new Date(ms).toISOString();

test("a task's time leaves out the wait for a retry", () => {
  const attempts = [
    { startedAt: at(0), endedAt: at(20) },
    { startedAt: at(60_000), endedAt: null },
  ];
  expect(elapsedMs({ attempts }, 60_005)).toBe(25);
});

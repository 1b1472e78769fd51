import { expect, test } from "vitest";
import { selectTasks } from "../../src/team/select.js";
import { load, refusalOf } from "./support.js";

const TEAM = "tasks: {ship: {run: x, needs: test}, test: {run: x, needs: build}, build: x, lint: x, docs: x}";

test.each([
  [["ship"], ["ship", "test", "build"]],
  [
    ["lint", "test", "lint"],
    ["test", "build", "lint"],
  ],
  [[], ["ship", "test", "build", "lint", "docs"]],
])("only %j keeps %j, in the file's order", (only, kept) => {
  expect(selectTasks(load(TEAM), only).tasks.map((task) => task.id)).toEqual(kept);
});

test("a mistyped task is refused with the likely one", () => {
  expect(refusalOf(() => selectTasks(load(TEAM), ["tset"])).message).toContain('Did you mean "test"?');
});

import { expect, test } from "vitest";
import { chooseSplit, ratiosToEven, withSplit } from "../../../src/surface/herdr/grid.js";

function grow(count) {
  let root = { type: "pane", pane_id: "1" };
  for (let next = 2; next <= count; next++) {
    const { paneId, direction } = chooseSplit(root, () => true);
    root = withSplit(root, paneId, direction, String(next));
  }
  for (const { path, ratio } of ratiosToEven(root)) {
    path.reduce((node, isSecond) => (isSecond ? node.second : node.first), root).ratio = ratio;
  }
  return root;
}

function sizes(node, width = 120, height = 60) {
  if (node.type === "pane") return [`${Math.round(width)}x${Math.round(height)}`];
  const side = (child, share) =>
    node.direction === "right" ? sizes(child, width * share, height) : sizes(child, width, height * share);
  return [...side(node.first, node.ratio), ...side(node.second, 1 - node.ratio)];
}

test.each([
  { count: 2, expected: ["60x60"] },
  { count: 3, expected: ["60x60", "60x30"] },
  { count: 4, expected: ["60x30"] },
  { count: 5, expected: ["60x30", "60x20"] },
  { count: 6, expected: ["60x20"] },
  { count: 9, expected: ["40x20"] },
])("$count panes in 120x60 measure $expected", ({ count, expected }) => {
  const root = grow(count);
  expect(new Set(sizes(root))).toEqual(new Set(expected));
  expect(ratiosToEven(root)).toEqual([]);
});

test("a pane of the user's is never the one that is split", () => {
  expect(chooseSplit(grow(3), (paneId) => paneId === "3").paneId).toBe("3");
  expect(chooseSplit(grow(3), () => false)).toBeUndefined();
});

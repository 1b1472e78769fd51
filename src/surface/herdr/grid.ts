import type { LayoutNode } from "./replies.js";

type Direction = "right" | "down";

export interface Ratio {
  /** From the root, `false` for a split's first side and `true` for its second. */
  path: boolean[];
  ratio: number;
}

/** Sizes are fractions of the tab's. */
interface Cell {
  paneId: string;
  width: number;
  height: number;
}

const TOLERANCE = 0.001;

/** How many panes lie side by side along a direction, at most. */
function span(node: LayoutNode, direction: Direction): number {
  if (node.type === "pane") return 1;
  const [first, second] = [span(node.first, direction), span(node.second, direction)];
  return node.direction === direction ? first + second : Math.max(first, second);
}

function evenRatio(split: LayoutNode & { type: "split" }): number {
  return span(split.first, split.direction) / span(split, split.direction);
}

/** The ratios to change so that all columns are equally wide, and the panes in a column equally high. */
export function ratiosToEven(node: LayoutNode, path: boolean[] = []): Ratio[] {
  if (node.type === "pane") return [];
  const ratio = evenRatio(node);
  return [
    ...(Math.abs(ratio - node.ratio) > TOLERANCE ? [{ path, ratio }] : []),
    ...ratiosToEven(node.first, [...path, false]),
    ...ratiosToEven(node.second, [...path, true]),
  ];
}

function evenCells(node: LayoutNode, width = 1, height = 1): Cell[] {
  if (node.type === "pane") return [{ paneId: node.pane_id, width, height }];
  const side = (child: LayoutNode, share: number): Cell[] =>
    node.direction === "right"
      ? evenCells(child, width * share, height)
      : evenCells(child, width, height * share);
  return [...side(node.first, evenRatio(node)), ...side(node.second, 1 - evenRatio(node))];
}

export function withSplit(node: LayoutNode, paneId: string, direction: Direction, newId: string): LayoutNode {
  if (node.type === "split") {
    const [first, second] = [node.first, node.second].map((side) =>
      withSplit(side, paneId, direction, newId),
    );
    return { ...node, first: first as LayoutNode, second: second as LayoutNode };
  }
  if (node.pane_id !== paneId) return node;
  return { type: "split", direction, ratio: 0.5, first: node, second: { type: "pane", pane_id: newId } };
}

/** Higher is better. The shortest side of any pane counts most, then the smallest area, then the largest. */
function roominess(root: LayoutNode): number {
  const cells = evenCells(root);
  const areas = cells.map(({ width, height }) => width * height);
  const shortestSide = Math.min(...cells.flatMap(({ width, height }) => [width, height]));
  return Math.round(1e9 * shortestSide + 1e6 * Math.min(...areas) - 1e3 * Math.max(...areas));
}

/** herdr has no tiling command and can only split a pane, so try each split that `canSplit` allows. */
export function chooseSplit(
  root: LayoutNode,
  canSplit: (paneId: string) => boolean,
): { paneId: string; direction: Direction } | undefined {
  // Among equal scores the first split wins. The order gives two columns first and then rows, since text needs width.
  const directions: Direction[] = root.type === "pane" ? ["right", "down"] : ["down", "right"];
  const paneIds = evenCells(root)
    .map(({ paneId }) => paneId)
    .filter(canSplit);
  return directions
    .flatMap((direction) => paneIds.toReversed().map((paneId) => ({ paneId, direction })))
    .map((split) => ({ split, score: roominess(withSplit(root, split.paneId, split.direction, "")) }))
    .sort((a, b) => b.score - a.score)[0]?.split;
}

import type { TaskSpec } from "../core/team.js";

export interface GraphNode {
  id: string;
  needs: readonly string[];
}

export interface Ordering<T> {
  /** Every node, each after all that it needs. The exception is a need that closes a cycle. */
  order: T[];
  /** Cycles that share no node. In each, a node needs the next, and the last needs the first. */
  cycles: T[][];
}

/** A depth-first walk with a stack of its own, because a chain of tasks can outgrow the call stack. */
export function orderByNeeds<T extends GraphNode>(nodes: readonly T[], starts = nodes): Ordering<T> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const order: T[] = [];
  const cycles: T[][] = [];
  const FINISHED = -1;
  const depths = new Map<T, number>();
  const path: { node: T; nextNeed: number }[] = [];
  let reportedDepth = 0;

  function enter(node: T): void {
    const depth = depths.get(node);
    if (depth === undefined) {
      depths.set(node, path.length);
      path.push({ node, nextNeed: 0 });
    } else if (depth >= reportedDepth) {
      cycles.push(path.slice(depth).map((step) => step.node));
      reportedDepth = path.length;
    }
  }

  for (const start of starts) {
    enter(start);
    for (let step = path.at(-1); step !== undefined; step = path.at(-1)) {
      const need = step.node.needs[step.nextNeed++];
      if (need === undefined) {
        depths.set(step.node, FINISHED);
        order.push(step.node);
        path.pop();
        reportedDepth = Math.min(reportedDepth, path.length);
      } else {
        const node = byId.get(need);
        if (node) enter(node);
      }
    }
  }
  return { order, cycles };
}

/** Each node's place in the longest chain that leads to it: 1 for those that need nothing. */
export function stagesOf(
  tasks: readonly (GraphNode & Pick<TaskSpec, "after" | "each">)[],
): Map<string, number> {
  const stages = new Map<string, number>();
  const nodes = tasks.map(({ id, needs, after = [], each }) => ({ id, needs: [...needs, ...after], each }));
  for (const { id, needs, each } of orderByNeeds(nodes).order) {
    // A group that has tasks is no stage of its own.
    stages.set(
      id,
      (each?.size ? 0 : 1) + needs.reduce((last, need) => Math.max(last, stages.get(need) ?? 0), 0),
    );
  }
  return stages;
}

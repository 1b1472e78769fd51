import { expect, test } from "vitest";
import { AGENT, Bench, refusalOf } from "../../broker/bench.js";

/** An agent and its gate, which have both succeeded. */
function gated() {
  const bench = new Bench({
    tasks: { base: "true", t: { ...AGENT, needs: "base" }, gate: { run: "true", needs: "t" } },
  });
  bench.exit("base");
  bench.happen("t", "agent.session", { sessionId: "s1", recordFile: null });
  for (const id of ["t", "gate"]) bench.exit(id);
  return bench;
}

const revision = { task: "t", text: "More.", afterAttempt: 1 };

test.each([
  { method: "revise", params: revision, signals: [], stale: true },
  { method: "open", params: { task: "t" }, signals: [], stale: false },
  { method: "open", params: { task: "t" }, signals: ["agent.typed", "agent.working"], stale: true },
])("after $method with $signals, the gate is stale: $stale", ({ method, params, signals, stale }) => {
  const bench = gated();
  bench.operator(method, params);
  for (const type of signals) bench.happen("t", type, { source: "prompt" });
  bench.exit("t");
  expect([bench.status("t"), bench.task("gate").stale]).toEqual(["succeeded", stale]);
});

test("revise --dependants runs the gate again after the revision", () => {
  const bench = gated();
  bench.operator("revise", { ...revision, dependants: true });
  expect(bench.status("gate")).toBe("queued");
  for (const id of ["t", "gate"]) bench.exit(id);
  expect(bench.task("gate")).toMatchObject({ phase: "succeeded", stale: false, attempts: { length: 2 } });
});

test("a task whose need has failed since is not reopened, which would lose its success", () => {
  const bench = gated();
  bench.operator("retry", { task: "base", force: true });
  bench.exit("base", 1);
  expect([refusalOf(() => bench.operator("revise", revision)), bench.status("t")]).toEqual([
    "dependency_failed",
    "succeeded",
  ]);
});

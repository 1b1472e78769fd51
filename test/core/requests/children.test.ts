import { expect, test } from "vitest";
import { conversationOf } from "../../../src/core/conversation.js";
import { finalStatus } from "../../../src/core/decide/advance.js";
import { needsResumeNote } from "../../../src/core/resume-note.js";
import { AGENT, Bench, refusalOf } from "../../broker/bench.js";

function withChild(exitCode, keys = {}) {
  const bench = new Bench({ tasks: { t: "true", other: "true" } });
  bench.add("t", "kid", keys);
  if (exitCode !== null) bench.exit("kid", exitCode);
  return bench;
}

test.each([
  { exitCode: 1, keys: { run: "other" }, created: true },
  { exitCode: 1, keys: { timeout: "1h" }, created: true },
  { exitCode: 1, keys: {}, created: false },
  { exitCode: 1, keys: { run: undefined, cwd: "/" }, created: false },
  { exitCode: 0, keys: { run: "other" }, created: false },
  { exitCode: null, keys: { run: "other" }, created: false },
])(
  "a child with the exit code $exitCode, added again with $keys, runs again: $created",
  ({ exitCode, keys, created }) => {
    const bench = withChild(exitCode);
    expect(bench.add("t", "kid", keys)).toEqual({ id: "kid", created });
    expect(bench.task("kid").attempts).toHaveLength(created ? 2 : 1);
  },
);

test("new work brings back skipped siblings, and cannot change a child's needs", () => {
  const bench = withChild(1);
  bench.add("t", "next", { needs: ["kid"] });
  expect(refusalOf(() => bench.add("t", "next", { run: "other" }))).toBe("dependency_failed");
  expect(refusalOf(() => bench.add("t", "kid", { needs: ["next"] }))).toBe("bad_need");
  bench.add("t", "kid", { run: "other" });
  bench.exit("kid");
  expect(bench.status("next")).toBe("running");
});

test("an agent with new work starts a new session, even where a retry would carry on", () => {
  const keys = { ...AGENT, run: undefined, rerun: false };
  const bench = withChild(null, keys);
  bench.happen("kid", "agent.session", { sessionId: "s1", recordFile: null });
  bench.lose("kid");
  bench.add("t", "kid", { ...keys, prompt: "Something else." });
  const [child, attempt] = [bench.task("kid"), bench.task("kid").attempts[1]];
  expect(conversationOf(bench.state, child).continuedBy(attempt).session).toBeNull();
  expect(needsResumeNote(child, attempt)).toBe(false);
});

test("new work may hold another call under an old key, and that waits for approval", () => {
  const bench = withChild(null);
  bench.operator("decide", { id: bench.hold({}, "kid").id, approve: true });
  bench.exit("kid", 1);
  bench.add("t", "kid", { run: "other" });
  expect(bench.hold({ input: "deploy more" }, "kid")).toMatchObject({ id: "a2", status: "pending" });
});

test("a worker may retry its own child, and no other task", () => {
  const bench = withChild(1);
  const retry = (worker, ...tasks) =>
    refusalOf(() => bench.worker(worker, "retry-tasks", { tasks, force: true }));
  expect([retry("other", "kid"), retry("t", "kid", "other"), retry("t", "t")]).toEqual(
    Array(3).fill("operator_only"),
  );
  expect([retry("t", "kid"), bench.status("kid")]).toEqual([null, "running"]);
});

test.each([
  { more: "nothing", status: "succeeded", act: () => {} },
  {
    more: "a child of its own that fails",
    status: "succeeded",
    act: (bench) => {
      bench.add("kid", "deep");
      bench.exit("deep", 1);
    },
  },
  {
    more: "an optional dependant",
    status: "succeeded",
    act: (bench) => bench.add("t", "next", { needs: ["kid"], optional: true }),
  },
  {
    more: "a dependant that is not optional",
    status: "failed",
    act: (bench) => bench.add("t", "next", { needs: ["kid"] }),
  },
])("a run whose optional child fails, with $more, has $status", ({ act, status }) => {
  const bench = withChild(null, { optional: true });
  act(bench);
  bench.exit("kid", 1);
  for (const id of ["t", "other"]) bench.exit(id);
  expect(finalStatus(bench.state)).toBe(status);
});

test("the operator may add an optional task too", () => {
  const bench = new Bench();
  const add = (optional) => bench.operator("add-task", { id: "extra", task: { run: "false", optional } });
  expect(refusalOf(() => add("yes"))).toBe("bad_option");
  add(true);
  bench.exit("extra", 1);
  bench.exit("t");
  expect(finalStatus(bench.state)).toBe("succeeded");
});

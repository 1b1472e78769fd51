import { expect, test } from "vitest";
import { AGENT, Bench, refusalOf } from "./bench.js";

const wait = (bench, id, parent = "t") => bench.worker(parent, "await-child", { id });
const statuses = (bench) =>
  Object.fromEntries([...bench.state.tasks.keys()].map((id) => [id, bench.status(id)]));

function family(team = {}, ids = ["a", "b"]) {
  const bench = new Bench(team);
  for (const id of ids) bench.add("t", id);
  return bench;
}

test("a resumed parent does not double its children, which go on meanwhile", () => {
  const bench = family();
  bench.lose();
  expect(bench.add("t", "a")).toEqual({ id: "a", created: false });
  expect([bench.task().children, bench.task("a").attempts.length, bench.status("a")]).toEqual([
    ["a", "b"],
    1,
    "running",
  ]);
});

test("a waiting parent frees its slot, at any depth, and has it back when the child ends", () => {
  const bench = family({ concurrency: 1, tasks: { t: "true", later: "true" } }, ["a"]);
  expect(bench.status("a")).toBe("queued");
  wait(bench, "a");
  bench.add("a", "deep");
  wait(bench, "deep", "a");
  expect(statuses(bench)).toEqual({ t: "waiting", a: "waiting", deep: "running", later: "queued" });
  bench.exit("deep");
  bench.exit("a");
  expect(wait(bench, "a")).toEqual({ questions: [] });
  expect(statuses(bench)).toMatchObject({ t: "running", later: "queued" });
});

test.each([
  ["its wait is killed", (bench) => bench.worker("t", "stop-waiting")],
  [
    "a message gives it another turn",
    (bench) => {
      bench.operator("steer", { task: "t", text: "Also this." });
      bench.endTurn("t");
    },
  ],
])("a parent has its slot back when %s", (_, interrupt) => {
  const bench = family({ concurrency: 1, tasks: { t: AGENT } });
  bench.endTurn("t");
  interrupt(bench);
  bench.exit("a");
  expect(statuses(bench)).toEqual({ t: "running", a: "succeeded", b: "queued" });
});

test("a child's failure cancels its own calls only", () => {
  const bench = family();
  for (const id of ["t", "a", "b"]) bench.hold({}, id);
  bench.exit("a", 1);
  expect(["t", "a", "b"].flatMap((id) => bench.calls(id))).toEqual(["pending", "cancelled", "pending"]);
});

test("cancelling a parent cancels its descendants, queued or running, and no other task", () => {
  const bench = family({ tasks: { t: "true", other: "true" } });
  bench.add("a", "deep");
  bench.operator("cancel", { task: "t" });
  expect(statuses(bench)).toEqual({
    t: "cancelled",
    a: "cancelled",
    b: "cancelled",
    deep: "cancelled",
    other: "running",
  });
});

test.each([
  ["waits for a sibling", (bench) => wait(bench, "a")],
  ["has ended its turn", (bench) => bench.endTurn("t")],
])(
  "a child's question goes once an attempt to a parent that %s, and stays with the operator",
  (_, listen) => {
    const bench = family({ tasks: { t: AGENT } });
    expect(listen(bench)).toBeUndefined();
    bench.worker("b", "ask", { text: "Colour?" });
    expect(listen(bench).questions).toEqual([{ id: "q1", taskId: "b", text: "Colour?" }]);
    expect(bench.status()).toBe("running");
    expect(listen(bench)).toBeUndefined();
    expect(bench.status("b")).toBe("waiting");
    bench.lose();
    expect(listen(bench).questions).toHaveLength(1);
    bench.operator("answer", { id: "q1", text: "teal" });
    expect(bench.worker("b", "await-answer", { id: "q1" })).toEqual({ answer: "teal" });
  },
);

test.each([
  { asker: "a", answerer: "t", code: null },
  { asker: "a", answerer: "a", code: "operator_only" },
  { asker: "a", answerer: "b", code: "operator_only" },
  { asker: "deep", answerer: "t", code: "operator_only" },
  { asker: "t", answerer: "a", code: "operator_only" },
])("$answerer answering $asker is refused with $code", ({ asker, answerer, code }) => {
  const bench = family();
  bench.add("a", "deep");
  const { id } = bench.worker(asker, "ask", { text: "Colour?" });
  expect(refusalOf(() => bench.worker(answerer, "answer", { id, text: "teal" }))).toBe(code);
  expect(bench.task(asker).questions[0].answeredBy).toBe(code ? null : "task t");
});

test("a parent cannot approve its child's call", () => {
  const bench = family();
  expect(refusalOf(() => bench.worker("t", "decide", { id: bench.hold({}, "a").id, approve: true }))).toBe(
    "operator_only",
  );
});

test("an agent whose turn has ended is told once of the children that it did not wait for", () => {
  const bench = family({ tasks: { t: AGENT } });
  bench.exit("a");
  wait(bench, "a");
  expect(bench.endTurn("t")).toBeUndefined();
  bench.exit("b", 1);
  expect([bench.endTurn("t").children, bench.endTurn("t").children]).toEqual([["b"], []]);
});

test("a parent may have 64 children, of which 4 run at once", () => {
  const bench = family(
    { concurrency: 10 },
    Array.from({ length: 64 }, (_, index) => `c${index}`),
  );
  expect(bench.task().children.filter((id) => bench.status(id) === "running")).toHaveLength(4);
  expect(refusalOf(() => bench.add("t", "more"))).toBe("too_many_children");
});

test("children go 3 deep", () => {
  const bench = family({}, ["a"]);
  bench.add("a", "b");
  bench.add("b", "c");
  expect(refusalOf(() => bench.add("c", "d"))).toBe("too_deep");
});

const LONG = "é".repeat(60);

test.each([
  { name: "free", taken: ["other"], id: "free" },
  { name: "test", taken: ["test"], id: "t.test" },
  { name: "t", taken: [], id: "t.t" },
  { name: "Test", taken: ["test"], id: "t.Test" },
  { name: "test", taken: ["test", "t.test", "T.test.2"], id: "t.test.3" },
  { name: LONG, taken: [LONG], id: `t.${LONG.slice(1)}` },
])("beside $taken, the child $name gets the id $id, once", ({ name, taken, id }) => {
  const bench = family({ tasks: Object.fromEntries(["t", ...taken].map((other) => [other, "true"])) }, []);
  expect([bench.add("t", name), bench.add("t", name), bench.add("t", id)]).toEqual([
    { id, created: true },
    { id, created: false },
    { id, created: false },
  ]);
});

test("a name is not taken for the sibling that has the id it would get", () => {
  const bench = family({ tasks: { t: "true", test: "true" } }, ["t.test"]);
  expect(bench.add("t", "test")).toEqual({ id: "t.test.2", created: true });
});

test.each([
  { id: "c", task: { needs: "t" }, code: "bad_need" },
  { id: "c", task: { needs: "other" }, code: "bad_need" },
  { id: "c", task: { needs: "a" }, code: null },
])("adding $id with $task is refused with $code", ({ id, task, code }) => {
  const bench = family({ tasks: { t: "true", other: "true" } });
  expect(refusalOf(() => bench.add("t", id, task))).toBe(code);
});

test.each(["t", null])(
  "after a cancel of %s, a retried parent has back the children that went with it",
  (task) => {
    const bench = family();
    bench.add("a", "deep");
    bench.operator("cancel", { task: "b" });
    bench.operator("cancel", { task });
    if (task === null) bench.append([{ type: "run.finished", data: { status: "cancelled" } }]);
    bench.operator("retry", { task: "t", force: false });
    expect(statuses(bench)).toEqual({ t: "running", a: "running", b: "cancelled", deep: "running" });
  },
);

import { expect, test } from "vitest";
import { AGENT, Bench, refusalOf } from "./bench.js";

const ask = (bench) => bench.worker("t", "ask", { text: "Region?" });
const answer = (bench, text) => bench.operator("answer", { id: "q1", text });
const steer = (bench, text, requestId) => bench.operator("steer", { task: "t", text }, requestId);

test("a question makes its task wait, and is answered once", () => {
  const bench = new Bench();
  expect(bench.worker("t", "await-answer", ask(bench))).toBeUndefined();
  expect(bench.status()).toBe("waiting");
  answer(bench, "north");
  expect(refusalOf(() => answer(bench, "south"))).toBe("already_answered");
  expect(bench.worker("t", "await-answer", { id: "q1" })).toEqual({ answer: "north" });
});

test("the next attempt joins a question or gets its answer, and one that has had it asks anew", () => {
  const bench = new Bench();
  ask(bench);
  bench.lose();
  expect([ask(bench).id, bench.status()]).toEqual(["q1", "waiting"]);
  answer(bench, "north");
  bench.lose();
  expect(bench.resumeNote()).toContain("answer: north");
  expect(bench.worker("t", "await-answer", ask(bench))).toEqual({ answer: "north" });
  expect(ask(bench).id).toBe("q2");
});

test("a task's end withdraws its question", () => {
  const bench = new Bench();
  ask(bench);
  bench.exit("t", 1);
  expect(() => answer(bench, "north")).toThrow("already cancelled");
});

test("messages are read once and in order, also when a request is resent", () => {
  const bench = new Bench();
  for (const text of ["one", "one", "two"]) steer(bench, text, text);
  const read = (requestId) => bench.worker("t", "inbox", {}, requestId).messages;
  expect([read("first"), read("first"), read("second")]).toEqual([["one", "two"], ["one", "two"], []]);
});

test("a command's unread message waits in the inbox for its next attempt", () => {
  const bench = new Bench();
  steer(bench, "Go left.");
  bench.lose();
  expect(bench.resumeNote()).not.toContain("Go left.");
  expect(bench.worker("t", "inbox").messages).toEqual(["Go left."]);
});

test("an agent gets a message as its next turn, once", () => {
  const bench = new Bench({ tasks: { t: AGENT } });
  steer(bench, "Go left.");
  expect([bench.endTurn("t").messages, bench.endTurn("t").messages]).toEqual([["Go left."], []]);
});

test("an agent that exits with a message unread is resumed with it, once", () => {
  const bench = new Bench({ tasks: { t: AGENT } });
  steer(bench, "Go left.");
  bench.exit("t");
  expect(bench.resumeNote()).toContain("Go left.");
  expect(bench.worker("t", "inbox").messages).toEqual([]);
  bench.exit("t");
  expect(bench.status()).toBe("succeeded");
});

test("a message is not spent on an attempt whose worker never started", () => {
  const bench = new Bench({ concurrency: 1, tasks: { first: "true", t: AGENT } });
  steer(bench, "Go left.");
  const key = { taskId: "t", attempt: 1 };
  bench.append([
    {
      ...key,
      type: "task.started",
      data: { wantsPane: false, agent: "claude", reports: [bench.task().messages[0].id] },
    },
    { ...key, type: "worker.lost", data: { cause: "keeper-died" } },
  ]);
  bench.exit("first");
  expect([bench.task().attempts.length, bench.resumeNote()]).toEqual([
    2,
    expect.stringContaining("Go left."),
  ]);
});

test.each([
  { what: "an empty message", task: "t", text: " ", code: "bad_usage" },
  { what: "a message over the limit", task: "t", text: "x".repeat(16 * 1024 + 1), code: "too_large" },
  { what: "a task that has ended", task: "ended", text: "Go.", code: "task_ended" },
  { what: "an unknown task", task: "nobody", text: "Go.", code: "unknown_task" },
])("steering is refused for $what, and supersedes nothing", ({ task, text, code }) => {
  const bench = new Bench({ tasks: { t: "true", ended: "true" } });
  bench.exit("ended");
  bench.hold();
  expect(refusalOf(() => bench.operator("steer", { task, text }))).toBe(code);
  expect(bench.calls()).toEqual(["pending"]);
});

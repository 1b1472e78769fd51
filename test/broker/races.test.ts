import { expect, test } from "vitest";
import { modeOf } from "../../src/core/decide/approvals.js";
import { refusalIfOvertaken } from "../../src/core/requests/index.js";
import { Bench } from "./bench.js";

/** Two processes decide on the same state, and then append in turn. Gives each one's refusal. */
function race(bench, method, ...rivals) {
  const answers = rivals.map((params) => ({ params, ...bench.consider(null, method, params) }));
  return answers.map(({ params, events, reply }) => {
    bench.append(events);
    return refusalIfOvertaken(bench.state, { method, params }, reply)?.message;
  });
}

test("an approval that a denial overtakes is told so, and its --always raises no mode", () => {
  const bench = new Bench();
  const { id } = bench.hold();
  const told = race(bench, "decide", { id, approve: false }, { id, approve: true, always: true });
  expect(told).toEqual([undefined, expect.stringContaining("already denied")]);
  expect([bench.calls(), modeOf(bench.state, bench.task())]).toEqual([["denied"], "manual"]);
});

test("an answer that another overtakes is told so", () => {
  const bench = new Bench();
  const { id } = bench.worker("t", "ask", { text: "Which?" });
  const told = race(bench, "answer", { id, text: "This." }, { id, text: "That." });
  expect(told).toEqual([undefined, expect.stringContaining("already answered")]);
  expect(bench.worker("t", "await-answer", { id })).toEqual({ answer: "This." });
});

test.each([
  { method: "cancel", meanwhile: (bench) => bench.lose() },
  { method: "retry", meanwhile: (bench) => bench.exit("t") },
])("a $method that just misses its attempt is told so", ({ method, meanwhile }) => {
  const bench = new Bench();
  const params = { task: "t", force: true };
  const { events, reply } = bench.consider(null, method, params);
  meanwhile(bench);
  bench.append(events);
  expect(refusalIfOvertaken(bench.state, { method, params }, reply)?.code).toBe("task_moved_on");
});

test("a task that is cancelled after its time ran out says what may still be running", () => {
  const bench = new Bench();
  const event = (type, data) => ({ type, taskId: "t", attempt: 1, data });
  bench.append([event("worker.timed_out", {}), event("task.stop_requested", { next: "cancel" })]);
  bench.happen("t", "worker.ended", {
    exitCode: null,
    exited: false,
    survived: true,
    warning: "It may still run.",
  });
  expect(bench.task().error.message).toBe("Cancelled. It may still run.");
});

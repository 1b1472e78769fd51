import { expect, test } from "vitest";
import { staleNotice } from "../../../src/core/report/stale.js";
import { ScriptedRun } from "../../support/scripted-run.js";

const after = (...needs) => ({ run: "true", needs });
const statuses = (run) => [...run.state.tasks.keys()].map((id) => run.task(id));
const staleIn = (run) => statuses(run).flatMap(({ id, stale }) => (stale ? id : []));
const remedyOf = (run) => staleNotice({ ...run.state, tasks: statuses(run) }).remedy;

function retry(run, line) {
  const words = line.split(" ");
  const tasks = words.filter((word) => !word.startsWith("--"));
  run.ask("retry-tasks", {
    tasks,
    force: words.includes("--force"),
    dependants: words.includes("--dependants"),
  });
}

/** Lets all that can run end, and gives the order in which it ran. */
function finish(run, failing = "") {
  let ran = "";
  for (let [id] = run.running(); id; [id] = run.running()) {
    ran += id;
    if (failing.includes(id)) run.fail(id, null);
    else run.succeed(id);
  }
  return ran;
}

/** d needs b and c, which both need a. e needs d and x. */
function diamond() {
  const tasks = {
    e: after("d", "x"),
    d: after("b", "c"),
    b: after("a"),
    c: after("a"),
    a: "true",
    x: "true",
  };
  return new ScriptedRun({ tasks });
}

test.each([
  { lines: ["a --force"], ran: "a", stale: "edbc" },
  { lines: ["b --force"], ran: "b", stale: "ed" },
  { lines: ["a --force --dependants"], ran: "abcde", stale: "" },
  { lines: ["d a a --force"], ran: "da", stale: "edbc" },
  { lines: ["a --force", "b"], ran: "ab", stale: "edc" },
  { lines: ["a --force", "b --dependants"], ran: "abde", stale: "edc" },
  { lines: ["a --force", "b c --dependants"], ran: "abcde", stale: "" },
  { lines: ["a --force", "a --dependants"], ran: "abcde", stale: "" },
])("after a success, $lines runs $ran and leaves '$stale' stale", ({ lines, ran, stale }) => {
  const run = diamond();
  finish(run);
  const order = lines.map((line) => {
    retry(run, line);
    return finish(run);
  });
  run.restart();
  expect([order.join(""), staleIn(run).join("")]).toEqual([ran, stale]);
});

test.each([
  { line: "b a", code: "task_succeeded" },
  { line: "a --dependants", code: "task_succeeded" },
  { line: "b nope", code: "unknown_task" },
  { line: "x e --force", code: "dependency_failed" },
])("retry $line is refused as a whole", ({ line, code }) => {
  const run = diamond();
  finish(run, "b");
  expect(() => retry(run, line)).toThrow(expect.objectContaining({ code }));
  expect(run.running()).toEqual([]);
});

test.each([
  { line: "e b", ran: "bde" },
  { line: "a --force --dependants", ran: "abcde" },
])("after b has failed, retry $line runs $ran", ({ line, ran }) => {
  const run = diamond();
  finish(run, "b");
  retry(run, line);
  expect(finish(run)).toBe(ran);
});

test("a dependant that could only be skipped keeps its result, and the remedy starts at what failed", () => {
  const run = diamond();
  finish(run);
  retry(run, "x --force");
  finish(run, "x");
  retry(run, "d --force --dependants");
  expect([finish(run), run.task("e")]).toMatchObject(["d", { status: "succeeded", stale: true }]);
  expect(remedyOf(run)).toBe("paneward retry x --dependants --run r1");
});

test("a dependant that is at work becomes stale, and is stopped only with --force", () => {
  const run = new ScriptedRun({ tasks: { a: "true", b: after("a"), c: after("b") } });
  run.succeed("a");
  retry(run, "a --force");
  run.succeed("a");
  expect(remedyOf(run)).toBe("paneward retry b --force --dependants --run r1");
  expect(() => retry(run, "a --dependants")).toThrow("Task b has not ended.");
  run.succeed("b");
  expect(staleIn(run)).toEqual(["b", "c"]);
  retry(run, "b --force --dependants");
  expect([finish(run), staleIn(run), run.task("c").attempts.length]).toEqual(["bc", [], 2]);
});

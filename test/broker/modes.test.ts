import { expect, test } from "vitest";
import { modeOf } from "../../src/core/decide/approvals.js";
import { Bench } from "./bench.js";

const modeIn = (bench, id) => modeOf(bench.state, bench.task(id));

test.each([
  ["manual", "edit", "pending"],
  ["manual", "external", "pending"],
  ["accept-edits", "edit", "approved"],
  ["accept-edits", "external", "pending"],
  ["auto", "edit", "approved"],
  ["auto", "external", "approved"],
])("in mode %s, an %s call is %s", (mode, effect, status) => {
  expect(new Bench({ approvals: { mode } }).hold({ effect }).status).toBe(status);
});

test("a call that is let through is still recorded, with the mode that let it", () => {
  const bench = new Bench({ approvals: { mode: "auto" } });
  bench.hold();
  expect(bench.task().calls).toMatchObject([{ input: { text: "deploy" }, decision: { by: "mode auto" } }]);
});

test.each([
  { user: null, holds: "manual" },
  { user: "auto", holds: "auto" },
  { user: "auto", team: "manual", holds: "manual" },
  { user: "manual", team: "auto", task: "accept-edits", holds: "accept-edits" },
  { user: null, team: "manual", task: "auto", holds: "auto" },
])(
  "with $user from the user, $team from the team and $task from the task, $holds holds",
  ({ user, team, task, holds }) => {
    const tasks = { t: { run: "true", ...(task && { approvalMode: task }) } };
    expect(modeIn(new Bench({ tasks, ...(team && { approvals: { mode: team } }) }, user), "t")).toBe(holds);
  },
);

test("mode changes and clears the choice of a live run and of one task, and the task's wins", () => {
  const bench = new Bench({ tasks: { t: "true", own: { run: "true", approvalMode: "manual" } } });
  const after = (mode, task) => {
    bench.operator("mode", { mode, task });
    return [modeIn(bench, "t"), modeIn(bench, "own")];
  };
  expect(after("auto")).toEqual(["auto", "manual"]);
  expect(after("accept-edits", "own")).toEqual(["auto", "accept-edits"]);
  expect(after(null)).toEqual(["manual", "accept-edits"]);
  expect(after(null, "own")).toEqual(["manual", "manual"]);
});

test("a looser mode releases the pending calls that it lets through", () => {
  const bench = new Bench();
  bench.hold({ key: "a", effect: "edit" });
  bench.hold({ key: "b" });
  bench.operator("mode", { mode: "accept-edits" });
  expect(bench.calls()).toEqual(["approved", "pending"]);
});

test.each([
  { effect: "edit", approve: true, mode: "accept-edits" },
  { effect: "external", approve: true, mode: "auto" },
  { effect: "external", approve: false, mode: "manual" },
])(
  "always, on an $effect call with approve $approve, leaves its task at $mode and others alone",
  ({ effect, approve, mode }) => {
    const bench = new Bench({ tasks: { t: "true", other: "true" } });
    const { id } = bench.hold({ effect });
    expect(bench.operator("decide", { id, approve, always: true }).mode).toBe(mode);
    expect([modeIn(bench, "t"), modeIn(bench, "other")]).toEqual([mode, "manual"]);
  },
);

test.each([
  { parent: "manual", asks: "auto", gets: "manual" },
  { parent: "accept-edits", asks: "auto", gets: "accept-edits" },
  { parent: "auto", asks: "manual", gets: "manual" },
  { parent: "accept-edits", gets: "accept-edits" },
])("under a $parent parent, a child that asks for $asks gets $gets", ({ parent, asks, gets }) => {
  const bench = new Bench({
    approvals: { mode: "auto" },
    tasks: { t: { run: "true", approvalMode: parent } },
  });
  bench.add("t", "kid", asks && { approvalMode: asks });
  expect(modeIn(bench, "kid")).toBe(gets);
});

test("a stricter mode for a parent binds its descendants at once, and always cannot lift them above it", () => {
  const bench = new Bench({ approvals: { mode: "auto" } });
  bench.add("t", "kid");
  bench.add("kid", "grandchild", { approvalMode: "auto" });
  bench.operator("mode", { mode: "manual", task: "t" });
  const { id, status } = bench.hold({}, "grandchild");
  expect(status).toBe("pending");
  expect(bench.operator("decide", { id, approve: true, always: true }).mode).toBe("manual");
});

import { describe, expect, test } from "vitest";
import { runStatus } from "../../src/core/report/status.js";
import { actsOf } from "../rules/support.js";
import { AGENT, Bench, refusalOf } from "./bench.js";

const call = (bench, command, more = {}, taskId = "t") =>
  bench.hold({ key: command, summary: command, input: command, acts: actsOf(command), ...more }, taskId);
const statusOf = (bench) => runStatus(bench.state, { nowMs: 0, runnerPid: 1, read: ({ text }) => text });
const decide = (bench, ids, like = [], approve = true) =>
  bench.operator("decide-calls", { ids, approve, like });

function unattended(team) {
  const bench = new Bench(team);
  bench.operator("unattended");
  return bench;
}

test.each(["manual", "accept-edits", "auto"])(
  "in the mode %s, deny wins and each decision names its rules",
  (mode) => {
    const bench = new Bench({ approvals: { mode, allow: ["git *", "ls"], deny: ["git push*"] } });
    for (const command of ["git status; ls", "ls && git push", "git $verb"]) call(bench, command);
    expect(bench.task().calls.map(({ status, decision }) => [status, decision?.rules])).toEqual([
      ["approved", ["git *", "ls"]],
      ["denied", ["git push*"]],
      ["pending", undefined],
    ]);
    expect(statusOf(bench)).toMatchObject({
      denials: 1,
      approvals: [{ suspect: "git push*", suggestedRules: [] }],
    });
  },
);

test("a call that does not say what it does is allowed by no rule, and held under any deny rule", () => {
  expect(new Bench({ approvals: { allow: ["*"] } }).hold().status).toBe("pending");
  expect(new Bench({ approvals: { mode: "auto", deny: ["rm *"] } }).hold().status).toBe("pending");
});

test.each([
  [{ mode: "auto" }, "approved"],
  [{ mode: "auto", deny: ["rm *"] }, "unread"],
  [{ mode: "manual" }, "unread"],
])("under %j, a call that could be parsed is %s", (approvals, status) => {
  expect(new Bench({ approvals }).hold({ readable: true }).status).toBe(status);
});

test("a call that the agent does not ask about is on record only if a deny rule is against it", () => {
  const bench = new Bench({ approvals: { deny: ["rm *"] } });
  for (const command of ["ls", "rm a"]) call(bench, command, { unasked: true });
  expect(bench.calls()).toEqual(["denied"]);
});

test("no rule repeats a command whose outcome is unknown", () => {
  const bench = new Bench({ approvals: { allow: ["deploy"] } });
  bench.worker("t", "claim", {
    id: call(bench, "deploy").id,
    claimer: { pid: 2, startTime: "1", boot: "b" },
  });
  bench.lose();
  expect(call(bench, "deploy")).toMatchObject({ status: "pending", repeats: "a1" });
});

test("a rule that is added releases its like, but nothing that a deny rule may be against", () => {
  const bench = new Bench({ approvals: { deny: ["npm publish*"] } });
  for (const command of ["npm test", "npm ci", "npm $verb", "make"]) call(bench, command);
  expect(statusOf(bench).approvals[0].suggestedRules).toEqual(["npm test *"]);
  decide(bench, ["a1"], ["npm *"]);
  for (const command of ["npm ls", "npm publish"]) call(bench, command);
  expect(bench.calls()).toEqual(["approved", "approved", "pending", "pending", "approved", "denied"]);
});

test("several calls are decided all together or not at all, and never by a worker", () => {
  const bench = new Bench();
  for (const command of ["a", "b", "c"]) call(bench, command);
  expect(refusalOf(() => decide(bench, ["a1", "a9"]))).toBe("unknown_approval");
  expect(refusalOf(() => decide(bench, ["a1"], ["a | b"]))).toBe("bad_rule");
  expect(
    refusalOf(() => bench.worker("t", "decide-calls", { ids: ["a1"], approve: true, like: ["*"] })),
  ).toBe("operator_only");
  decide(bench, ["a1", "a3", "a1"], [], false);
  expect(refusalOf(() => decide(bench, ["a2", "a3"], ["b"]))).toBe("already_decided");
  expect([bench.calls(), bench.state.rules.allow]).toEqual([["denied", "pending", "denied"], []]);
});

describe("unattended", () => {
  const WANTS = {
    "a call": (bench) => call(bench, "deploy"),
    "a question": (bench) => bench.worker("t", "ask", { text: "Which?" }),
  };

  test.each(Object.keys(WANTS).flatMap((want) => [0, 1].map((code) => [want, code])))(
    "after %s, a task that exits %i needs attention, and its dependant does not run",
    (want, code) => {
      const bench = unattended({ tasks: { t: "true", next: { run: "true", needs: ["t"] } } });
      WANTS[want](bench);
      expect(bench.status()).toBe("running");
      bench.exit("t", code);
      expect(bench.task()).toMatchObject({ phase: "needs_attention", error: { code: "unattended" } });
      expect(bench.task("next").attempts).toEqual([]);
    },
  );

  test("what was waiting already is turned away too", () => {
    const bench = new Bench();
    for (const want of Object.values(WANTS)) want(bench);
    bench.operator("unattended");
    expect(bench.calls()).toEqual(["denied"]);
    expect(bench.worker("t", "await-answer", { id: "q1" })).toEqual({ answer: null, unattended: true });
  });

  test("a deny rule's denial leaves a success as it is", () => {
    const bench = unattended({ approvals: { deny: ["deploy"] } });
    call(bench, "deploy");
    bench.exit("t");
    expect(bench.status()).toBe("succeeded");
  });

  test("a denial outlasts a lost attempt, and a retry of the ended run puts the call to a person", () => {
    const bench = unattended();
    call(bench, "deploy");
    bench.lose();
    bench.exit("t");
    expect(bench.status()).toBe("needs_attention");
    bench.append([{ type: "run.finished", data: { status: "needs_attention" } }]);
    bench.operator("retry", { task: "t", force: false });
    decide(bench, [call(bench, "deploy").id]);
    bench.exit("t");
    expect([bench.status(), bench.calls()]).toEqual(["succeeded", ["denied", "approved"]]);
  });

  test("a child's question waits for an agent that is its parent, until that goes back to waiting", () => {
    const bench = unattended({ tasks: { t: AGENT } });
    bench.add("t", "kid");
    const status = () => bench.task("kid").questions[0].status;
    bench.worker("kid", "ask", { text: "Which?" });
    expect(bench.worker("t", "await-child", { id: "kid" }).questions).toHaveLength(1);
    expect(status()).toBe("pending");
    bench.worker("t", "await-child", { id: "kid" });
    expect(status()).toBe("cancelled");
  });

  test.each([
    ["true", "worker.blocked", { block: { on: "keys", message: "sh is waiting for keys.", remedy: "" } }],
    [AGENT, "agent.blocked", { reason: "It asks for a login." }],
    [{ ...AGENT, interactive: true }, "agent.turn_ended", { result: "Well?", backgroundTasks: 0 }],
  ])("%j is not left waiting after %s", (t, type, data) => {
    const bench = unattended({ tasks: { t } });
    bench.happen("t", type, data);
    expect(bench.task()).toMatchObject({ phase: "needs_attention", error: { code: "unattended" } });
  });
});

import { describe, expect, test } from "vitest";
import { AGENT, Bench, refusalOf } from "./bench.js";

const WEEK_MS = 7 * 24 * 3600_000;
const decide = (bench, approve, id = "a1") => bench.operator("decide", { id, approve });
const claim = (bench, pid, id = "a1") =>
  bench.worker("t", "claim", { id, claimer: { pid, startTime: "1", boot: "b" } });

function holding(team = {}, call = {}) {
  const bench = new Bench(team);
  bench.hold(call);
  return bench;
}

const ENDINGS = {
  approved: (bench) => decide(bench, true),
  denied: (bench) => decide(bench, false),
  superseded: (bench) => bench.operator("steer", { task: "t", text: "Stop." }),
  expired: (bench) => {
    bench.nowMs += WEEK_MS;
    bench.settle();
  },
  cancelled: (bench) => {
    bench.exit("t", 1);
    bench.operator("retry", { task: "t", force: false });
  },
};

describe("holding", () => {
  test("the task waits and its timeout stands still until the call is decided", () => {
    const bench = holding({ tasks: { t: { run: "true", timeout: "1m" } } });
    expect([bench.status(), bench.effects]).toMatchObject(["waiting", [{ type: "set-clock", paused: true }]]);
    expect(bench.worker("t", "await-call", { id: "a1" })).toBeUndefined();
    decide(bench, true);
    expect([bench.status(), bench.effects]).toMatchObject([
      "running",
      [{ type: "set-clock", paused: false }],
    ]);
  });

  test("a call is held once per key in its task, as it was first held", () => {
    const bench = holding({ tasks: { t: "true", other: "true" } });
    expect(bench.hold({ summary: "Harmless" }).id).toBe("a1");
    expect(bench.task().calls).toMatchObject([{ summary: "Deploy" }]);
    expect(bench.hold({}, "other").id).toBe("a2");
  });

  test.each([{ input: "destroy" }, { effect: "edit" }])(
    "the same key with %o is a conflict, before and after approval",
    (other) => {
      const bench = holding();
      expect(refusalOf(() => bench.hold(other))).toBe("key_conflict");
      decide(bench, true);
      expect(refusalOf(() => bench.hold(other))).toBe("key_conflict");
    },
  );

  test.each(["t#1", "made up", null])(
    "token %s, which is not the live attempt's, cannot hold a call",
    (token) => {
      const bench = new Bench();
      bench.lose();
      const call = { key: "k", effect: "edit", summary: "", input: "" };
      expect(refusalOf(() => bench.request(token, "hold", call))).toBe("token_refused");
    },
  );

  test("an agent's identical call is a new one only once the decision is delivered", () => {
    const bench = holding({ tasks: { t: AGENT } }, { key: null });
    decide(bench, true);
    expect(bench.hold({ key: null })).toMatchObject({ id: "a1", status: "approved" });
    bench.worker("t", "await-call", { id: "a1" });
    expect(bench.hold({ key: null })).toMatchObject({ id: "a2", status: "pending" });
    expect(bench.hold({ key: null, input: "other" }).id).toBe("a3");
  });

  test.each([
    { task: AGENT, key: null, approved: true, status: "approved" },
    { task: AGENT, key: null, approved: false, status: "denied" },
    { task: AGENT, key: "k", approved: true, status: "pending" },
    { task: "true", key: null, approved: true, status: "pending" },
  ])(
    "an answer in the dialog of $task leaves its call with key $key $status",
    ({ task, key, approved, status }) => {
      const bench = holding({ tasks: { t: task } }, { key });
      bench.worker("t", "dialog-answered", { input: "deploy", approved });
      expect(bench.calls()).toEqual([status]);
    },
  );
});

describe("deciding", () => {
  test("the first decision wins, with who and when, and the second is told the outcome", () => {
    const bench = holding();
    bench.nowMs = 5000;
    decide(bench, false);
    expect(() => decide(bench, true)).toThrow(
      "Call a1 is already denied (by pat, at 1970-01-01T00:00:05.000Z).",
    );
  });

  test("of two decisions that both reach the journal, the first stands", () => {
    const bench = holding();
    bench.append(
      [false, true].flatMap((approve) => bench.consider(null, "decide", { id: "a1", approve }).events),
    );
    expect(bench.calls()).toEqual(["denied"]);
  });

  test.each([
    [WEEK_MS - 1, "approved", "auto"],
    [WEEK_MS, "expired", "manual"],
  ])("an approval after %i ms leaves the call %s", (nowMs, status, mode) => {
    const bench = holding();
    bench.nowMs = nowMs;
    expect(bench.operator("decide", { id: "a1", approve: true, always: true })).toMatchObject({
      status,
      mode,
    });
    expect(bench.calls()).toEqual([status]);
  });

  test.each([
    ["approved", { id: "a1", status: "approved" }],
    ["denied", { id: "a1", status: "denied" }],
    ["cancelled", { id: "a2", status: "pending" }],
    ["superseded", { id: "a2", status: "pending" }],
    ["expired", { id: "a2", status: "pending" }],
  ])("a key that was %s, held again, gives %o", (ending, again) => {
    const bench = holding();
    ENDINGS[ending](bench);
    expect(bench.calls()).toEqual([ending]);
    expect(bench.hold()).toMatchObject(again);
  });

  test("a waiting worker expires its own call, which is all that a run with no runner has", () => {
    const bench = holding();
    bench.nowMs = WEEK_MS;
    bench.append(bench.consider("t#1", "await-call", { id: "a1" }).events);
    expect(bench.calls()).toEqual(["expired"]);
  });

  test.each(["t", null])(
    "an approval just after a cancel of %s, with the worker still alive, cancels the call",
    (task) => {
      const bench = holding();
      bench.append(bench.consider(null, "cancel", { task }).events);
      expect([decide(bench, true).status, bench.calls()]).toEqual(["cancelled", ["cancelled"]]);
    },
  );

  test("a denied key stays denied in mode auto", () => {
    const bench = holding();
    decide(bench, false);
    bench.operator("mode", { mode: "auto" });
    expect(bench.hold().status).toBe("denied");
  });

  test.each([
    ["decide", { id: "a1", approve: true }],
    ["decide", { id: "a1", approve: false }],
    ["mode", { mode: "auto" }],
  ])("a worker's token, live or revoked, is refused %s %o", (method, params) => {
    const bench = holding();
    bench.lose();
    for (const token of ["t#1", "t#2"])
      expect(refusalOf(() => bench.request(token, method, params))).toBe("operator_only");
    expect(bench.calls()).toEqual(["pending"]);
  });

  test.each([
    ["fails", (bench) => bench.exit("t", 1), "failed"],
    ["finishes", (bench) => bench.exit("t"), "succeeded"],
    ["is cancelled", (bench) => bench.operator("cancel", { task: "t" }), "cancelled"],
  ])(
    "a task that %s cancels its pending calls, keeps the decided, and is not woken by a late decision",
    (_, end, status) => {
      const bench = holding();
      decide(bench, true);
      bench.hold({ key: "second" });
      end(bench);
      expect(refusalOf(() => decide(bench, true, "a2"))).toBe("already_decided");
      expect([bench.calls(), bench.status(), bench.task().attempts.length]).toEqual([
        ["approved", "cancelled"],
        status,
        1,
      ]);
    },
  );
});

describe("across attempts", () => {
  test.each(["k", null])("the next attempt joins the pending call with key %s", (key) => {
    const bench = holding({}, { key });
    bench.lose();
    expect(bench.status()).toBe("running");
    expect(bench.hold({ key })).toMatchObject({ id: "a1", status: "pending" });
    expect(bench.status()).toBe("waiting");
  });

  test("a decision that no worker saw is in one resume note, and the next attempt gets it", () => {
    const bench = holding();
    bench.operator("decide", { id: "a1", approve: false, reason: "Not today." });
    bench.lose();
    expect(bench.resumeNote()).toMatch(/was denied.*Not today\./s);
    bench.lose();
    expect(bench.resumeNote()).not.toContain("denied");
    expect(bench.worker("t", "await-call", bench.hold())).toEqual({
      id: "a1",
      status: "denied",
      reason: "Not today.",
    });
  });

  test("a decision that the worker saw is in no resume note", () => {
    const bench = holding();
    decide(bench, false);
    bench.worker("t", "await-call", { id: "a1" });
    bench.lose();
    expect(bench.resumeNote()).not.toContain("denied");
  });
});

describe("running at most once", () => {
  const AUTO = { approvals: { mode: "auto" } };

  test("only an approved call can be claimed, and by one process", () => {
    const bench = holding();
    expect(refusalOf(() => claim(bench, 10))).toBe("not_approved");
    decide(bench, true);
    expect([10, 11, 10].map((pid) => claim(bench, pid).state)).toEqual(["yours", "taken", "yours"]);
  });

  test("the outcome is recorded once, and replayed to a later attempt", () => {
    const bench = holding(AUTO);
    claim(bench, 10);
    for (const exitCode of [7, 0]) bench.worker("t", "executed", { id: "a1", exitCode });
    bench.lose();
    expect(claim(bench, 11, bench.hold().id)).toEqual({ state: "executed", exitCode: 7 });
  });

  test.each([
    ["attempt", (bench) => bench.lose(), {}],
    ["claimer", () => {}, { abandoned: "a1" }],
  ])("a command whose %s died is held again for a person, even in mode auto", (_, die, call) => {
    const bench = holding(AUTO);
    claim(bench, 10);
    die(bench);
    expect(bench.hold(call)).toEqual({ id: "a2", status: "pending", repeats: "a1" });
    ENDINGS.expired(bench);
    expect(bench.hold()).toEqual({ id: "a3", status: "pending", repeats: "a1" });
  });
});

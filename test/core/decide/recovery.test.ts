import { describe, expect, test } from "vitest";
import { HOUR, MINUTE, ScriptedRun, SECOND } from "../../support/scripted-run.js";

const oneTask = (agent, keys = {}, team = {}) =>
  new ScriptedRun({ ...team, tasks: { t: { agent, prompt: "p", ...keys } } });
const agentsTried = (run, id = "t") =>
  run
    .task(id)
    .attempts.map(({ agent }) => agent)
    .join("");

describe("what follows an error", () => {
  test.each([
    { error: "rate_limit", tiers: ["a", "b"], status: "waiting", tried: "a" },
    { error: "server_error", tiers: ["a", "b"], status: "waiting", tried: "a" },
    { error: "usage_limit", tiers: ["a", "b"], reset: MINUTE, status: "running", tried: "ab" },
    { error: "usage_limit", tiers: ["a"], reset: 5 * HOUR, status: "waiting", tried: "a" },
    { error: "usage_limit", tiers: ["a"], reset: 7 * HOUR, status: "needs_attention", tried: "a" },
    { error: "usage_limit", tiers: ["a"], status: "needs_attention", tried: "a" },
    ...["auth", "not_installed", "preflight_failed"].flatMap((error) => [
      { error, tiers: ["a", "b"], status: "running", tried: "ab" },
      { error, tiers: ["a"], status: "needs_attention", tried: "a" },
    ]),
    { error: "invalid_request", tiers: ["a", "b"], status: "needs_attention", tried: "a" },
    { error: null, tiers: ["a", "b"], status: "running", tried: "aa" },
  ])(
    "$error with $tiers (reset $reset) leaves it $status after $tried",
    ({ error, tiers, reset, status, tried }) => {
      const run = oneTask(tiers, { retries: 1 });
      run.fail("t", error, reset);
      expect([run.task("t").status, agentsTried(run)]).toEqual([status, tried]);
    },
  );
});

describe("recovery", () => {
  test("comes after 30 s and 2 min, across restarts, and then is loud", () => {
    const run = new ScriptedRun({ tasks: { "it's": { agent: "a", prompt: "p", retries: 5 } } });
    for (const delayMs of [30 * SECOND, 2 * MINUTE]) {
      run.fail("it's", "rate_limit");
      run.restart();
      run.pass(delayMs - 1);
      expect(run.task("it's").status).toBe("waiting");
      run.pass(1);
      expect(run.task("it's").status).toBe("running");
    }
    run.fail("it's", "server_error");
    expect(run.task("it's")).toMatchObject({
      status: "needs_attention",
      error: { code: "recovery_exhausted", remedy: "paneward retry 'it'\\''s' --run r1" },
    });
    expect(
      ["scheduled", "started", "exhausted"].map((step) => run.events(`recovery.${step}`).length),
    ).toEqual([2, 2, 1]);
  });

  test.each([
    { random: 0.5, retryAtMs: null, dueAtMs: 33 * SECOND },
    { random: 0, retryAtMs: 10 * SECOND, dueAtMs: 30 * SECOND },
    { random: 0, retryAtMs: HOUR, dueAtMs: HOUR },
  ])(
    "with jitter $random and retry-after $retryAtMs is due at $dueAtMs",
    ({ random, retryAtMs, dueAtMs }) => {
      const run = new ScriptedRun({ tasks: { t: { agent: "a", prompt: "p" } } }, () => random);
      run.fail("t", "rate_limit", retryAtMs);
      expect(run.events("recovery.scheduled")[0].data).toMatchObject({ count: 1, dueAtMs });
    },
  );

  test("spends no retry, and holds no slot while it waits", () => {
    const run = new ScriptedRun({
      concurrency: 1,
      tasks: { t: { agent: "a", prompt: "p", retries: 1 }, other: "x" },
    });
    run.fail("t", "rate_limit");
    expect(run.running()).toEqual(["other"]);
    run.succeed("other");
    run.pass(MINUTE);
    run.fail("t", null);
    expect([run.running(), agentsTried(run)]).toEqual([["t"], "aaa"]);
  });

  test("once spent gives way to the next tier, and `retry` starts from the first with a whole budget", () => {
    const run = oneTask(["a", "b"], {}, { recovery: { maxAttempts: 1 } });
    for (const _ of [1, 2, 3]) {
      run.fail("t", "rate_limit");
      run.pass(5 * MINUTE);
    }
    expect([run.task("t").status, agentsTried(run)]).toEqual(["needs_attention", "aab"]);
    run.ask("retry", { task: "t", force: false });
    run.fail("t", "rate_limit");
    expect([run.task("t").status, agentsTried(run)]).toEqual(["waiting", "aaba"]);
  });

  test("waits for whichever limit resets first, and only so many times", () => {
    const run = oneTask(["a", "b"]);
    run.fail("t", "usage_limit", HOUR);
    run.fail("t", "usage_limit", 3 * HOUR);
    run.pass(HOUR);
    expect(agentsTried(run)).toBe("aba");
    for (let tries = 0; tries < 20 && run.task("t").status !== "needs_attention"; tries++) {
      run.fail("t", "usage_limit", run.nowMs + HOUR);
      run.pass(HOUR);
    }
    expect([run.task("t").status, run.events("recovery.scheduled").length]).toEqual(["needs_attention", 3]);
  });
});

describe("back-pressure", () => {
  const IDS = ["t1", "t2", "t3", "t4", "t5", "t6"];
  function cooling(recovery = {}, more = {}, agent = "a") {
    const tasks = Object.fromEntries(IDS.map((id) => [id, { agent, prompt: "p" }]));
    const run = new ScriptedRun({ concurrency: 10, recovery, tasks: { ...tasks, ...more } });
    for (const id of IDS) run.fail(id, "rate_limit");
    return run;
  }

  test.each([
    { errors: ["rate_limit", "rate_limit", "rate_limit"], apartMs: 50 * SECOND, cooldowns: 1 },
    { errors: ["rate_limit", "rate_limit", "rate_limit"], apartMs: 70 * SECOND, cooldowns: 0 },
    { errors: ["rate_limit", "server_error", "rate_limit"], apartMs: SECOND, cooldowns: 0 },
  ])("$errors, $apartMs ms apart, start $cooldowns cool-downs", ({ errors, apartMs, cooldowns }) => {
    const run = new ScriptedRun({
      tasks: Object.fromEntries(errors.map((_, index) => [`t${index}`, { agent: "a", prompt: "p" }])),
    });
    for (const [index, error] of errors.entries()) {
      run.fail(`t${index}`, error);
      run.pass(apartMs);
    }
    expect(run.events("backpressure.started")).toHaveLength(cooldowns);
  });

  test("holds one account back, lets one canary go, and at its first reply releases the rest one by one", () => {
    const run = cooling(
      {},
      {
        first: "x",
        command: { run: "x", needs: ["first"] },
        other: { agent: "b", prompt: "p", needs: ["first"] },
      },
    );
    run.succeed("first");
    run.restart();
    run.pass(5 * MINUTE - 1);
    expect([run.running(), run.events("backpressure.started").length]).toEqual([["command", "other"], 1]);
    run.pass(HOUR);
    expect(run.running()).toEqual(["t1", "command", "other"]);
    run.report("t1", "agent.replied");
    run.pass(MINUTE);
    expect(run.running()).toEqual([...IDS, "command", "other"]);
    expect(new Set(IDS.map((id) => run.task(id).attempts[1].startedAt)).size).toBe(6);
  });

  test("repeats after a failed canary, at no task's cost", () => {
    const run = cooling();
    for (let round = 0; round < 30; round++) {
      run.pass(5 * MINUTE);
      expect(run.running()).toHaveLength(1);
      run.fail(run.running()[0], "rate_limit");
      expect(run.running()).toEqual([]);
    }
    expect(run.events("recovery.scheduled")).toHaveLength(3);
    run.pass(5 * MINUTE);
    run.succeed(run.running()[0]);
    run.pass(MINUTE);
    expect(run.running()).toHaveLength(5);
  });

  test("replaces a cancelled canary", () => {
    const run = cooling();
    run.pass(5 * MINUTE);
    run.ask("cancel", { task: "t1" });
    expect(run.running()).toEqual(["t2"]);
  });

  test.each([
    { agent: "a", status: "needs_attention" },
    { agent: ["a", "b"], status: "running" },
  ])("past maxWait leaves every task of $agent $status", ({ agent, status }) => {
    const run = cooling({ maxWait: "12m" }, {}, agent);
    for (const _ of [1, 2]) {
      run.pass(5 * MINUTE);
      run.fail(run.running()[0], "rate_limit");
    }
    expect(IDS.map((id) => run.task(id).status)).toEqual(IDS.map(() => status));
  });
});

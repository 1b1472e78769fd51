import { expect, test } from "vitest";
import { sha256 } from "../../src/core/digest.js";
import { attemptEvent } from "../../src/core/events/draft.js";
import { planOf } from "../../src/core/initial-state.js";
import { describeUsage } from "../../src/core/report/facts.js";
import { usageOf } from "../../src/core/report/usage.js";
import { answerRequest } from "../../src/core/requests/index.js";
import { ScriptedRun } from "../support/scripted-run.js";

const work = (keys = {}) => ({ agent: "claude", prompt: "Work.", ...keys });

/** Reports that the task's attempt has made `calls` model calls so far, of 100 tokens and ten cents each. */
function use(run, id, calls, more = {}) {
  const usage = {
    inputTokens: 90 * calls,
    outputTokens: 10 * calls,
    cachedTokens: 5000,
    costUsd: 0.1 * calls,
  };
  run.report(id, "agent.usage", { usage: { ...usage, ...more }, calls });
}

function askAs(run, id, method, params) {
  run.state.tasks.get(id).attempts.at(-1).tokenHash = sha256(id);
  const { events, reply } = answerRequest(run.state, { method, params, token: id, requestId: "x" }, {});
  run.append(...events);
  return reply;
}

const mayCall = (run, id) => askAs(run, id, "spend", { next: "call" }).allowed;

test("a task's budget covers its attempts, its tiers and a restart, and more goes on where it stopped", () => {
  const run = new ScriptedRun({
    tasks: {
      fix: work({ agent: ["claude", "codex"], retries: 2, budget: { cost: 0.3 } }),
      next: { run: "true", needs: "fix" },
    },
  });
  use(run, "fix", 1);
  run.fail("fix", null);
  use(run, "fix", 1);
  run.fail("fix", "auth");
  run.restart();
  expect(mayCall(run, "fix")).toBe(true);
  use(run, "fix", 1);
  expect(mayCall(run, "fix")).toBe(false);
  expect(run.task("fix")).toMatchObject({
    status: "needs_attention",
    error: { code: "over_budget", message: "Its budget of $0.30 is spent: $0.30 used." },
    budget: { cost: 0.3, tokens: null, used: { cost: 0.3, tokens: 300 }, spent: true },
  });
  expect(run.task("fix").error.remedy).toMatch(/^paneward budget fix --cost 0.6 /);
  expect(() => run.ask("retry", { task: "fix", force: true })).toThrow(/cannot go on/);

  run.ask("budget", { task: "fix", cost: 0.6 });
  expect(run.state.tasks.get("fix").attempts.at(-1)).toMatchObject({
    attempt: 4,
    cause: "budget",
    agent: { name: "codex" },
  });
  expect(run.task("next").status).toBe("queued");
});

test("the answer that spends a run's budget counts, and then only commands start", () => {
  const run = new ScriptedRun({
    budget: { tokens: 150 },
    concurrency: 1,
    tasks: { first: work(), second: work(), command: "true" },
  });
  use(run, "first", 2);
  run.succeed("first");
  expect(run.task("first").status).toBe("succeeded");
  expect(run.task("second")).toMatchObject({ attempts: [], error: { code: "over_budget" } });
  expect(run.running()).toEqual(["command"]);
  run.succeed("command");
  run.ask("budget", { tokens: 200 });
  expect(run.running()).toEqual([]);
  run.ask("budget", { tokens: null });
  expect(run.running()).toEqual(["second"]);
});

test("a child spends its parent's budget", () => {
  const run = new ScriptedRun({ tasks: { lead: work({ budget: { tokens: 300 } }), other: work() } });
  const plan = { ...planOf(run.setup.team.tasks[1]), id: "child" };
  run.append(attemptEvent({ taskId: "child", attempt: 0 }, "task.added", { plan, parent: "lead" }));
  use(run, "lead", 1);
  use(run, "child", 2);
  expect(["child", "lead", "other"].map((id) => mayCall(run, id))).toEqual([false, false, true]);
  expect(run.task("child").error.message).toBe("lead's budget of 300 tokens is spent: 300 tokens used.");
  run.ask("budget", { task: "lead", tokens: 600 });
  expect(run.running()).toEqual(["lead", "other", "child"]);
});

test("an agent that never asks is stopped at its second call past the limit, and a late report lowers nothing", () => {
  const run = new ScriptedRun({ tasks: { fix: work({ budget: { tokens: 200 } }) } });
  for (const calls of [2, 1, 3, 3]) use(run, "fix", calls);
  expect(run.task("fix")).toMatchObject({ status: "running", budget: { used: { tokens: 300 } } });
  use(run, "fix", 4);
  expect(run.task("fix").error.code).toBe("over_budget");
});

test("a message for an agent that may call no model is kept until it may", () => {
  const run = new ScriptedRun({ tasks: { fix: work({ budget: { tokens: 100 } }) } });
  run.ask("steer", { task: "fix", text: "Also the docs." });
  use(run, "fix", 1);
  expect(askAs(run, "fix", "inbox", {}).messages).toEqual([]);
  run.succeed("fix");
  expect(run.task("fix").error.code).toBe("over_budget");
  run.ask("budget", { task: "fix", tokens: 500 });
  expect(run.state.tasks.get("fix").attempts[1]).toMatchObject({
    cause: "message",
    reports: [expect.any(String)],
  });
});

test("a model with no price stops a task that has a limit on cost, and no other", () => {
  const run = new ScriptedRun({
    tasks: { cost: work({ budget: { cost: 1 } }), tokens: work({ budget: { tokens: 500 } }) },
  });
  for (const id of ["cost", "tokens"]) use(run, id, 1, { costUsd: null, unpriced: ["novel"] });
  expect([mayCall(run, "cost"), mayCall(run, "tokens")]).toEqual([false, true]);
  expect(run.task("cost").error.code).toBe("unenforceable_budget");
  run.ask("budget", { task: "cost", cost: null, tokens: 500 });
  expect(mayCall(run, "cost")).toBe(true);
});

test("work that began with no budget cannot be given one", () => {
  expect(() => new ScriptedRun({ tasks: { fix: work() } }).ask("budget", { cost: 1 })).toThrow(/no budget/);
});

test("a total says what in it is estimated, and what it leaves out", () => {
  const run = new ScriptedRun({ tasks: { listed: work(), novel: work(), other: work({ agent: "a" }) } });
  use(run, "listed", 2, { estimated: true });
  use(run, "novel", 1, { costUsd: null, unpriced: ["novel-1"] });
  run.report("other", "worker.started", { pid: 1, startTime: "1", boot: "b", surface: "headless" });
  expect(describeUsage(usageOf(run.state, [...run.state.tasks.values()]))).toBe(
    "270 tokens in, 30 out, $0.20 estimated (leaves out the cost of novel-1, and all that a used)",
  );
});

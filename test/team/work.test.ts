import { expect, test } from "vitest";
import { problemsOf, tasksOf } from "./support.js";

const NO_SETTINGS = { model: null, role: null, maxTurns: null, args: [] };

test("defaults reach only the tasks that they suit", () => {
  const { build, fix } = tasksOf(`
    env: {A: team, B: team, C: team}
    defaults: {agent: claude, model: big, args: --verbose, timeout: 1m, env: {B: default, C: default}}
    tasks:
      build: make
      fix: {prompt: Fix it., maxTurns: 3, role: coder, timeout: none, env: {C: own}}
  `);
  expect(build).toMatchObject({ work: { kind: "command", run: "make" }, timeoutMs: 60_000 });
  expect(fix).toMatchObject({ timeoutMs: null, env: { A: "team", B: "default", C: "own" } });
  expect(fix.work).toEqual({
    kind: "agent",
    tiers: ["claude"],
    prompt: "Fix it.",
    model: "big",
    role: "coder",
    maxTurns: 3,
    args: ["--verbose"],
  });
});

test("a default command serves the tasks that name no work of their own", () => {
  const { a, b } = tasksOf("defaults: {run: make}\ntasks: {a: {env: {N: 1}}, b: {agent: pi, prompt: Go}}");
  expect([a.work.run, b.work.kind]).toEqual(["make", "agent"]);
});

test("a task's prompt file beats the default prompt", () => {
  const yaml = "defaults: {prompt: Go}\ntasks: {a: {agent: pi}, b: {agent: pi, promptFile: p.md}}";
  const { a, b } = tasksOf(yaml, { "p.md": "Stop" });
  expect([a.work.prompt, b.work.prompt]).toEqual(["Go", "Stop"]);
});

test("a task that all others need by default does not need itself", () => {
  const { base, next } = tasksOf(
    "defaults: {needs: base, worktree: {from: base}}\ntasks: {base: x, next: y}",
  );
  expect(base).toMatchObject({ needs: [], worktree: { from: null } });
  expect(next).toMatchObject({ needs: ["base"], worktree: { from: "base" } });
});

test("starting from a task's branch implies needing it", () => {
  const { b } = tasksOf("tasks: {b: {run: y, worktree: {from: a}}, a: {run: x, worktree: true}}");
  expect(b.needs).toEqual(["a"]);
});

test("tiers may be a list or one line, in any case", () => {
  const { a } = tasksOf("tasks:\n  a:\n    agent: Codex, claude\n    prompt: Go");
  expect(a.work.tiers).toEqual(["codex", "claude"]);
});

test("a job carries a command, a prompt or an agent", () => {
  const tasks = tasksOf(
    `
    jobProviders: {hosted: p.mjs}
    defaults: {job: temporal, model: big}
    tasks:
      remote: make
      local: {run: make, job: false}
      agent: {agent: pi, prompt: Go}
      asked: {job: {provider: hosted, options: {n: 1, on: true, id: 12345678901234567890, no: [~, no]}}, prompt: Go}
      bare: {job: hosted}
    `,
    { "p.mjs": "" },
  );
  const job = { kind: "job", provider: "temporal", options: {}, prompt: null, run: null, agent: null };
  const options = { n: 1, on: true, id: "12345678901234567890", no: [null, "no"] };
  expect(Object.values(tasks).map((task) => task.work)).toEqual([
    { ...job, run: "make" },
    { kind: "command", run: "make" },
    { ...job, prompt: "Go", agent: { ...NO_SETTINGS, tiers: ["pi"], model: "big" } },
    { ...job, provider: "hosted", prompt: "Go", options },
    { ...job, provider: "hosted" },
  ]);
});

test("a follow-up takes its kind, settings and folder from its parent, not from defaults", () => {
  const { first, third, more } = tasksOf(
    `
    defaults: {agent: claude, model: big, worktree: true}
    tasks:
      third: {followUp: second, prompt: Three}
      second: {followUp: first, prompt: Two}
      first: {agent: codex, model: small, prompt: One, cwd: sub}
      far: {job: {provider: temporal, options: {queue: q}}, prompt: One}
      more: {followUp: far, prompt: Two}
    `,
    { "sub/": "" },
  );
  expect(third).toMatchObject({
    needs: ["second"],
    followUp: { runId: null, taskId: "second" },
    cwd: first.cwd,
    worktree: null,
  });
  expect(third.work).toEqual({ ...NO_SETTINGS, kind: "agent", tiers: [], prompt: "Three", model: "small" });
  expect(more.work).toMatchObject({
    kind: "job",
    provider: "temporal",
    options: { queue: "q" },
    prompt: "Two",
  });
});

test("a follow-up of an earlier run needs nothing in this one", () => {
  const { a, b } = tasksOf(
    "tasks: {a: {followUp: r1/a, prompt: Go}, b: {followUp: r1/b, prompt: Go, job: temporal}}",
  );
  expect(a).toMatchObject({
    needs: [],
    followUp: { runId: "r1", taskId: "a" },
    work: { kind: "agent", tiers: [] },
  });
  expect(b.work.kind).toBe("job");
});

test.each([
  ["a:", /nothing to do/],
  ["a: {prompt: Go}", /no agent/],
  ["a: {agent: pi}", /no prompt/],
  ["a: {agent: pi, prompt: ' '}", /prompt is empty/],
  ["a: {agent: pi, prompt: Go, promptFile: p.md}", /beside prompt/],
  ["a: {agent: pi, promptFile: gone.md}", /no file .*gone\.md/],
  ["a: {agent: pi, promptFile: blank.md}", /blank\.md is empty/],
  ["a: {agent: cluade, prompt: Go}", /Did you mean "claude"/],
  ["a: {agent: constructor, prompt: Go}", /not an agent/],
  ["a: {agent: [pi, host], prompt: Go}", /paneward dispatch only/],
  ["a: {agent: pi, prompt: Go, args: --model big}", /one argument or several/],
  ["a: {run: x, agent: pi}", /agent is for an agent, but the task has run/],
  ["a: {run: x, model: big}", /model is for an agent/],
  ["a: {job: temporl, run: x}", /Did you mean "temporal"/],
  ["a: {job: {options: {}}}", /names no provider/],
  ["a: {job: temporal, agent: pi}", /no prompt/],
  ["a: {job: temporal, run: x, model: big}", /model is only for an agent/],
  ["a: x, b: {followUp: a, prompt: Go}", /names a command/],
  ["a: {agent: pi, prompt: Go}, b: {followUp: a}", /no prompt/],
  ["a: {agent: pi, prompt: Go}, b: {followUp: a, prompt: Go, job: temporal}", /a job cannot continue/],
  ["a: {followUp: gone, prompt: Go}", /not a task/],
  ["a: {followUp: a, prompt: Go}", /cycle/],
  ["a: {followUp: ../x/y, prompt: Go}", /TASK or RUN\/TASK/],
  ["a: x, b: {run: y, worktree: {from: a}}", /has no worktree/],
])("{%s} has one problem: %s", (tasks, problem) => {
  expect(problemsOf(`tasks: {${tasks} }`, { "blank.md": "\n" })).toEqual([expect.stringMatching(problem)]);
});

test("a task that could take either default is refused", () => {
  expect(problemsOf("defaults: {run: x, agent: pi, prompt: Go}\ntasks:\n  a:")).toEqual([
    expect.stringMatching(/^3: .*either run or the prompt/),
  ]);
});

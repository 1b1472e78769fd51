import { expect, test } from "vitest";
import { headerOf } from "../../src/core/dashboard/header.js";
import { offersOf } from "../../src/core/dashboard/offers.js";
import { foremost, nextInTrouble, surveyTasks } from "../../src/core/dashboard/survey.js";
import { detailOf, rowOf } from "../../src/core/dashboard/tasks.js";
import { applyEvent } from "../../src/core/fold/index.js";
import { initialState } from "../../src/core/initial-state.js";
import { runStatus } from "../../src/core/report/status.js";
import { buildTeam } from "../../src/team/build.js";

const ts = "2030-01-01T00:00:00.000Z";
const nowMs = Date.parse(ts) + 65_400;
const tasks = {
  a: "true",
  b: { run: "true", needs: ["a"] },
  job: { job: { provider: "temporal" }, run: "true" },
};
const team = buildTeam({ tasks }, { cwd: "/", env: {} });

const ofRun = (type, data = {}) => ({ type, ts, data });
const of = (taskId, type, data = {}) => ({ ...ofRun(type, data), taskId, attempt: 1 });
const worker = (surface) => of("a", "worker.started", { pid: 7, startTime: "1", boot: "b", surface });
const headless = [of("a", "task.started", { wantsPane: false }), worker("headless")];
const opening = [of("a", "task.started", { wantsPane: true })];
const spawned = { provider: "mux", paneId: "%3", pane: { id: "%3", server: "s" }, reused: false };
const inPane = [...opening, of("a", "surface.spawned", spawned), worker("mux")];
const call = {
  id: "c1",
  key: "k",
  effect: "external",
  summary: "git push",
  input: "git push",
  expiresAtMs: nowMs,
};
const asks = of("a", "question.asked", { id: "q1", text: "Why?" });
const ended = [...headless, of("a", "worker.ended", { exitCode: 2, exited: true })];
const error = { code: "exit", message: "Exited with code 2." };
const jobWaits = [
  of("job", "task.started", { wantsPane: false }),
  of("job", "job.started", { jobId: "j1", state: "running" }),
  of("job", "job.waiting", { message: "Sign in.", remedy: null }),
];

function sceneOf({ events = [], select, inReach = true, runnerPid = 1 }) {
  const state = initialState({ runId: "r1", team, userMode: null, open: false });
  for (const event of events) applyEvent(state, event);
  const seen = {
    nowMs,
    name: null,
    runDir: state.runDir,
    startedAt: ts,
    runnerPid,
    read: ({ text }) => text,
  };
  const survey = surveyTasks(state, nowMs);
  const selected = select ? state.tasks.get(select) : foremost(state, survey);
  const outputOf = (attempt) => (attempt ? ["first", "  last   line"] : []);
  return {
    state,
    run: runStatus(state, seen),
    survey,
    selected,
    nowMs,
    reaches: () => inReach,
    outputOf,
    latestOf: (attempt) => outputOf(attempt).at(-1) ?? "",
  };
}

test.each([
  {
    when: "a task waits for another",
    select: "b",
    row: { status: "queued", time: "", news: { text: "after a", weight: "quiet" } },
    offers: ["log", "cancel", "steer"],
  },
  { when: "a pane is opening", events: opening, row: { status: "running", surface: { text: "" } } },
  {
    when: "a task runs in a pane",
    events: inPane,
    header: { status: "running", time: "1m5s", total: 3, ended: [], needs: [], notices: [] },
    row: { surface: { text: "mux %3" }, time: "1m5s", news: { text: "last line", weight: "plain" } },
    offers: ["log", "pane", "cancel", "steer", "retry"],
  },
  {
    when: "a pane is out of reach",
    events: inPane,
    inReach: false,
    offers: ["log", "attach", "cancel", "steer", "retry"],
  },
  {
    when: "a task has left a note",
    events: [...headless, of("a", "worker.noted", { text: "step 3" })],
    row: { news: { text: "step 3" } },
    detail: { output: ["first", "  last   line"] },
  },
  {
    when: "a task got no pane",
    events: [...opening, of("a", "surface.spawn_failed", { reason: "no room" }), worker("headless")],
    row: { surface: { text: "headless", weight: "warning" } },
    detail: { facts: ["no pane could be opened: no room"] },
  },
  {
    when: "a call is held",
    events: [...inPane, of("a", "approval.requested", call)],
    header: { needs: [{ subject: "a", text: "Wants approval: git push", offer: "review" }] },
    offers: ["review", "deny", "log", "pane", "cancel", "steer", "retry"],
  },
  {
    when: "a task asks",
    events: [...headless, asks],
    header: { needs: [{ text: "Asks: Why?", offer: "answer" }] },
  },
  {
    when: "two tasks need a person, and the second is selected",
    events: [...headless, asks, ...jobWaits],
    select: "job",
    header: { needs: [{ subject: "a", offer: "select" }], moreNeeds: 1 },
  },
  {
    when: "a live worker needs a person",
    events: [
      ...inPane,
      of("a", "worker.blocked", { block: { on: "disk", message: "Full.", remedy: "Make room." } }),
    ],
    header: { needs: [{ text: "Full.", offer: "go there" }] },
  },
  {
    when: "an external job needs a person, and has no place to go to",
    events: jobWaits,
    header: { needs: [{ subject: "job", text: "Sign in.", offer: "log" }] },
    row: { status: "waiting", surface: { text: "job" } },
    offers: ["log", "cancel", "steer", "retry"],
  },
  {
    when: "a task has failed",
    events: [...ended, of("a", "task.failed", { error })],
    header: {
      ended: [{ status: "failed", count: 1 }],
      tally: [{ status: "failed" }, { status: "queued", count: 2 }],
    },
    detail: { trouble: { text: error.message, weight: "failure" } },
    offers: ["log", "retry"],
  },
  {
    when: "a task needs attention",
    events: [...ended, of("a", "task.needs_attention", { error })],
    header: { needs: [{ text: error.message, offer: "retry" }] },
  },
  {
    when: "the runner is gone",
    runnerPid: null,
    header: { status: "interrupted", notices: [{ text: "paneward resume --run r1", offer: "resume" }] },
  },
  {
    when: "the run is being cancelled",
    events: [ofRun("run.cancel_requested")],
    header: { status: "cancelling" },
  },
  {
    when: "the surface is locked out",
    events: [ofRun("surface.locked_out", { cause: "spawn-fail" })],
    header: { notices: [{ text: expect.stringContaining("new tasks run headless"), offer: "unlock" }] },
  },
  {
    when: "an account cools down",
    events: [
      ofRun("backpressure.started", { account: "x", errorClass: "rate_limit", untilMs: nowMs + 1200 }),
    ],
    header: { notices: [{ text: "x is cooling down (rate_limit): 2s left, 0 deferred" }] },
  },
])("what is shown when $when", ({ when: _, events, select, inReach, runnerPid, ...shown }) => {
  const scene = sceneOf({ events, select, inReach, runnerPid });
  const model = {
    header: headerOf(scene, 1),
    row: rowOf(scene, scene.selected),
    detail: detailOf(scene, scene.selected),
    offers: offersOf(scene),
  };
  expect(JSON.parse(JSON.stringify(model))).toMatchObject(shown);
});

test.each([
  { events: [], select: "a", next: undefined },
  { events: [...ended, of("a", "task.failed", { error }), ...jobWaits], select: "b", next: "job" },
  { events: [...ended, of("a", "task.failed", { error }), ...jobWaits], select: "job", next: "a" },
  { events: [...ended, of("a", "task.failed", { error }), ...jobWaits], select: "a", next: "job" },
])("after $select, the next task in trouble is $next", ({ next, ...given }) => {
  const { survey, selected } = sceneOf(given);
  expect(nextInTrouble(survey, selected)?.plan.id).toBe(next);
});

test("a stale task's row warns of it", () => {
  const succeeds = (id) => [of(id, "task.started", { wantsPane: false }), of(id, "task.succeeded")];
  const scene = sceneOf({ events: [...succeeds("a"), ...succeeds("b"), of("a", "task.retried")] });
  expect(rowOf(scene, scene.state.tasks.get("b")).news).toEqual({
    text: expect.stringContaining("Stale"),
    weight: "warning",
  });
});

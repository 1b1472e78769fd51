import { advance } from "../../src/core/decide/advance.js";
import { attemptEvent } from "../../src/core/events/draft.js";
import { applyEvent } from "../../src/core/fold/index.js";
import { initialState } from "../../src/core/initial-state.js";
import { taskStatus } from "../../src/core/report/status.js";
import { answerRequest } from "../../src/core/requests/index.js";
import { buildTeam } from "../../src/team/build.js";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

/** The core on a fake clock, with a keeper that starts and ends workers at once. */
export class ScriptedRun {
  nowMs = 0;
  journal = [];
  wakeAtMs = null;

  constructor(team, random = () => 0) {
    const agents = { a: { command: "a" }, b: { command: "b" } };
    this.setup = {
      runId: "r1",
      team: buildTeam({ agents, ...team }, { cwd: "/", env: {} }),
      userMode: null,
      open: false,
    };
    this.random = random;
    this.state = initialState(this.setup);
    this.append();
  }

  append(...drafts) {
    for (let events = drafts; ; ) {
      for (const draft of events) {
        this.journal.push({ ...draft, v: 1, runId: "r1", ts: new Date(this.nowMs).toISOString() });
        applyEvent(this.state, this.journal.at(-1));
      }
      const decision = advance(this.state, { nowMs: this.nowMs, random: this.random });
      this.wakeAtMs = decision.wakeAtMs;
      events = decision.events.length > 0 ? decision.events : decision.effects.flatMap(performed);
      if (events.length === 0) return;
    }
  }

  /** A new runner, which knows only the journal. */
  restart() {
    this.state = initialState(this.setup);
    for (const event of this.journal) applyEvent(this.state, event);
    this.append();
  }

  /** Moves the clock on, stopping wherever the core asks to be woken. */
  pass(ms) {
    const untilMs = this.nowMs + ms;
    while (this.nowMs < untilMs) {
      this.nowMs = Math.min(this.wakeAtMs ?? untilMs, untilMs);
      this.append();
    }
  }

  report(taskId, type, data = {}) {
    this.append(attemptEvent({ taskId, attempt: this.state.tasks.get(taskId).attempts.length }, type, data));
  }

  fail(taskId, errorClass, retryAtMs = null) {
    const error = {
      code: errorClass ?? "agent_failed",
      message: "It said no.",
      remedy: "",
      errorClass,
      retryAtMs,
    };
    this.report(taskId, "worker.completed", { exitCode: 1, error });
  }

  succeed(taskId) {
    this.report(taskId, "worker.completed", { exitCode: 0 });
  }

  ask(method, params) {
    const request = { method, params, token: null, user: "me", requestId: "x" };
    this.append(...answerRequest(this.state, request, { nowMs: this.nowMs }).events);
  }

  task(id) {
    return taskStatus(this.state, this.state.tasks.get(id), this.nowMs, ({ text }) => text);
  }

  running() {
    return [...this.state.tasks.keys()].filter((id) => this.task(id).status === "running");
  }

  events(type) {
    return this.journal.filter((event) => event.type === type);
  }
}

function performed(effect) {
  if (effect.type === "launch") return attemptEvent(effect, "token.issued", { tokenHash: "h" });
  if (effect.type === "end-process-tree")
    return attemptEvent(effect, "worker.ended", { exitCode: null, exited: false });
  return effect.type === "collect" ? attemptEvent(effect, "worker.collected", {}) : [];
}

import { tmpdir } from "node:os";
import { advance } from "../../src/core/decide/advance.js";
import { sha256 } from "../../src/core/digest.js";
import { applyEvent } from "../../src/core/fold/index.js";
import { initialState, planOf } from "../../src/core/initial-state.js";
import { taskStatus } from "../../src/core/report/status.js";
import { answerRequest } from "../../src/core/requests/index.js";
import { resumeNote } from "../../src/core/resume-note.js";
import { buildTask, buildTeam } from "../../src/team/build.js";

export const AGENT = { agent: "claude", prompt: "Work." };

const REPLIES_TO_EFFECTS = {
  launch: ({ taskId, attempt }) => [
    ["token.issued", { tokenHash: sha256(`${taskId}#${attempt}`) }],
    ["worker.started", { pid: 1, startTime: "1", boot: "b", surface: "headless" }],
  ],
  "end-process-tree": () => [["worker.ended", { exitCode: null, exited: false }]],
  collect: () => [["worker.collected", {}]],
};

/** The core alone, on a clock that the test moves. Workers start and stop the moment that they are told to. */
export class Bench {
  nowMs = 0;
  effects = [];
  #requests = 0;
  #team;

  constructor(team = {}, userMode = null) {
    this.#team = buildTeam({ tasks: { t: "true" }, ...team }, { cwd: tmpdir(), env: {} });
    this.state = initialState({ runId: "r1", team: this.#team, userMode, open: false });
    this.settle();
  }

  append(drafts) {
    for (const draft of drafts)
      applyEvent(this.state, { v: 1, ts: new Date(this.nowMs).toISOString(), runId: "r1", ...draft });
  }

  settle() {
    for (;;) {
      const { events, effects } = advance(this.state, {
        nowMs: this.nowMs,
        random: () => 0.5,
        windingDown: false,
      });
      const replies = effects.flatMap(({ type, taskId, attempt }) =>
        (REPLIES_TO_EFFECTS[type]?.({ taskId, attempt }) ?? []).map(([type, data]) => ({
          type,
          taskId,
          attempt,
          data,
        })),
      );
      this.effects = effects;
      if (events.length + replies.length === 0) return;
      this.append(events.length > 0 ? events : replies);
    }
  }

  /** Decides a request and records nothing. */
  consider(token, method, params = {}, requestId = `request-${++this.#requests}`) {
    const { tasks } = this.state;
    const known = {
      env: {},
      hasTask: (id) => id !== params.id && tasks.has(id),
      taskIds: () => [...tasks.keys()].filter((id) => id !== params.id),
      specOf: (id) => this.#team.tasks.find((spec) => spec.id === id),
    };
    const planTask = (id, input) => planOf(buildTask(this.#team, id, input, known));
    return answerRequest(
      this.state,
      { method, params, token, requestId, user: "pat" },
      { nowMs: this.nowMs, planTask },
    );
  }

  /** Gives the reply, or undefined while the request has to wait. A token is "TASK#ATTEMPT". */
  request(...request) {
    const { events, reply } = this.consider(...request);
    this.append(events);
    this.settle();
    return reply;
  }

  worker(taskId, ...request) {
    return this.request(`${taskId}#${this.task(taskId).attempts.length}`, ...request);
  }

  operator(...request) {
    return this.request(null, ...request);
  }

  hold(call = {}, taskId = "t") {
    return this.worker(taskId, "hold", {
      key: "k",
      effect: "external",
      summary: "Deploy",
      input: "deploy",
      ...call,
    });
  }

  add(parent, id, task = {}) {
    return this.worker(parent, "add-child", { id, task: { run: "true", ...task } });
  }

  endTurn(taskId) {
    return this.worker(taskId, "end-turn", { sessionId: null, text: "Done.", backgroundTasks: 0 });
  }

  happen(taskId, type, data) {
    this.append([{ type, taskId, attempt: this.task(taskId).attempts.length, data }]);
    this.settle();
  }

  exit(taskId, exitCode = 0) {
    this.happen(taskId, "worker.completed", { exitCode });
  }

  /** Loses the live attempt, so that the next one starts. */
  lose(taskId = "t") {
    this.happen(taskId, "worker.lost", { cause: "keeper-died" });
  }

  task(id = "t") {
    return this.state.tasks.get(id);
  }

  status(id = "t") {
    return taskStatus(this.state, this.task(id), this.nowMs, ({ text }) => text).status;
  }

  calls(id = "t") {
    return this.task(id).calls.map(({ status }) => status);
  }

  resumeNote(id = "t") {
    return resumeNote(this.state, this.task(id), this.task(id).attempts.at(-1), "");
  }
}

/** The code of the refusal that `act` throws, or null if it throws none. */
export function refusalOf(act) {
  try {
    act();
    return null;
  } catch (error) {
    if (!error.code) throw error;
    return error.code;
  }
}

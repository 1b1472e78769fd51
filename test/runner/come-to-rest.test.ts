import { expect, test } from "vitest";
import { answerInJournal } from "../../src/broker/answer.js";
import { advance } from "../../src/core/decide/advance.js";
import { sha256 } from "../../src/core/digest.js";
import { attemptEvent } from "../../src/core/events/draft.js";
import { applyEvent } from "../../src/core/fold/index.js";
import { initialState } from "../../src/core/initial-state.js";
import { comeToRest } from "../../src/runner/come-to-rest.js";
import { buildTeam } from "../../src/team/build.js";

const key = { taskId: "a", attempt: 1 };
const broken = (text) =>
  expect.objectContaining({ code: "broken_invariant", message: expect.stringContaining(text) });

/** A store whose fold ignores one type of event. */
function storeDeafTo(type) {
  const team = buildTeam({ tasks: { a: "true" } }, { cwd: "/", env: {} });
  const store = { state: initialState({ runId: "r1", team, userMode: null, open: false }), offset: 0 };
  store.append = (events) => {
    store.offset += events.length;
    for (const event of events)
      if (event.type !== type) applyEvent(store.state, { ...event, ts: new Date(0).toISOString() });
  };
  store.rest = (serve = () => 0) =>
    comeToRest(store, { decide: () => advance(store.state, { nowMs: 0, random: () => 0 }), serve });
  return store;
}

test("a decision that the fold ignores stops the run, by name", () => {
  expect(() => storeDeafTo("task.started").rest()).toThrow(broken("task.started of a"));
});

test("so does a waiting request that appends each time", () => {
  const store = storeDeafTo(null);
  expect(() =>
    store.rest(() => store.append([attemptEvent(key, "worker.noted", { text: "again" })]) ?? 1),
  ).toThrow(broken("waiting requests"));
});

test("so does a request that has to be put again for ever", () => {
  const store = storeDeafTo("inbox.delivered");
  store.rest();
  store.append([
    attemptEvent(key, "token.issued", { tokenHash: sha256("t") }),
    attemptEvent(key, "message.sent", { id: "m", text: "Hi", by: "me" }),
  ]);
  expect(() =>
    answerInJournal(store, { method: "inbox", params: {}, token: "t", requestId: "r" }, {}),
  ).toThrow(broken('"inbox"'));
});

test("so does an active task with no attempt", () => {
  const store = storeDeafTo(null);
  store.rest();
  store.state.tasks.get("a").attempts.length = 0;
  expect(() => store.rest()).toThrow(broken("has no attempt"));
});

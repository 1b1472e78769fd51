import { expect, test } from "vitest";
import { AGENT, Bench } from "../broker/bench.js";

function agentInPane() {
  const bench = new Bench({ tasks: { t: AGENT } });
  bench.task().attempts[0].pane = { id: "%1", server: "s" };
  bench.happen("t", "agent.session", { sessionId: "own", recordFile: null });
  return bench;
}

const keys = (bench) => bench.happen("t", "agent.typed", { source: "keys" });

function keysAtDialog(bench) {
  bench.happen("t", "agent.blocked", { reason: "It asks." });
  keys(bench);
}

function keysAtHeldCall(bench) {
  bench.hold();
  keys(bench);
  bench.operator("decide", { id: "a1", approve: true });
}

test.each([
  { after: "nothing", status: "succeeded" },
  { after: "keys that answer a dialog", act: keysAtDialog, status: "succeeded" },
  { after: "keys that answer a held call's dialog", act: keysAtHeldCall, status: "succeeded" },
  { after: "other keys", act: keys, status: "waiting" },
  { after: "a held call", act: (bench) => bench.hold(), status: "waiting" },
  { after: "a live child", act: (bench) => bench.add("t", "child"), status: "waiting" },
  {
    after: "a message",
    act: (bench) => bench.operator("steer", { task: "t", text: "Go." }),
    status: "running",
  },
  {
    after: "a hang-up",
    act: (bench) => bench.happen("t", "surface.hung_up", { continues: false }),
    status: "running",
  },
  { after: "a background task of an older hook", turn: { backgroundTasks: 1 }, status: "waiting" },
  { after: "a background subagent", turn: { backgroundTasks: 1, wait: null }, status: "running" },
  { after: "only paneward's own Stop hook", turn: { provisional: true }, status: "running" },
  { after: "another session's turn", turn: { sessionId: "other" }, status: "running" },
])("in a pane, a turn's end after $after leaves the task $status", ({ act, turn, status }) => {
  const bench = agentInPane();
  act?.(bench);
  bench.worker("t", "end-turn", { sessionId: "own", text: "Done.", backgroundTasks: 0, ...turn });
  expect(bench.status()).toBe(status);
});

test("a second report of a turn's end does not bring its wait back", () => {
  const bench = agentInPane();
  const signal = (news) => bench.worker("t", "signal", { sessionId: "own", signal: news });
  const end = { kind: "turn-ended", turn: 4, text: "Later.", backgroundTasks: 1 };
  signal({ ...end, wait: { reason: "It waits for a server.", remedy: null } });
  expect(bench.status()).toBe("waiting");
  signal({ kind: "working" });
  signal(end);
  expect(bench.status()).toBe("running");
  signal({ ...end, turn: 7, backgroundTasks: 0 });
  expect(bench.status()).toBe("succeeded");
});

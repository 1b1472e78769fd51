// Usage: node scripts/record-herdr.mjs [HERDR]
// Records a private, real herdr server into fixtures/herdr/recording.jsonl. The tests' stand-in is held to it.
import { writeFileSync } from "node:fs";
import { Player } from "../test/support/herdr/player.mjs";
import { PrivateHerdr } from "../test/support/herdr/server.mjs";

const send = (method, params = {}, until = undefined) => ({ send: { method, params }, until });
const onPane = (method, pane_id, params = {}, until = undefined) =>
  send(method, { pane_id, ...params }, until);
const open = (command, workspace_id = "w1") =>
  send("layout.apply", { workspace_id, tab_label: "run", root: { type: "pane", command, label: "a" } });
const join = (paneId, target_pane_id, split) =>
  onPane("pane.move", paneId, { destination: { type: "tab", tab_id: "w1:t2", target_pane_id, split } });
const report = (paneId, state, seq, agent = "build") =>
  onPane("pane.report_agent", paneId, { source: "paneward", agent, state, seq });
const occupant = (paneId, until) => onPane("pane.process_info", paneId, {}, until);
const SLEEP = ["sleep", "600"];
const READ = ["sh", "-c", "echo $HERDR_ENV $HERDR_WORKSPACE_ID $HERDR_PANE_ID $TERM; read line"];

const SCENES = {
  "A new server has no workspace": [
    send("ping"),
    send("workspace.list"),
    open(SLEEP),
    send("workspace.create", { focus: false }),
    send("pane.current", { caller_pane_id: "w1:p1" }),
  ],
  "A pane is born in a tab of its own, and moved": [
    ...[open(SLEEP), open(SLEEP), open(READ)],
    ...[join("w1:p3", "w1:p2", "right"), join("w1:p4", "w1:p3", "down"), join("w1:p4", "w1:p3", "down")],
    send("layout.set_split_ratio", { tab_id: "w1:t2", path: [true], ratio: 1 / 3 }),
    send("layout.set_split_ratio", { tab_id: "w1:t2", path: [], ratio: 0.01 }),
    send("layout.export", { tab_id: "w1:t2" }),
    onPane("pane.rename", "w1:p2", { label: "build: running" }),
    send("tab.rename", { tab_id: "w1:t2", label: "paneward r1" }),
    onPane("pane.read", "w1:p4", { source: "visible" }, "256color"),
    ...[occupant("w1:p2", '"600"'), occupant("w1:p3", '"600"'), send("tab.list"), send("pane.list")],
  ],
  "A late report is ignored, and idle out of sight reads as done": [
    ...[report("w1:p2", "blocked", 2), report("w1:p2", "working", 1), onPane("pane.get", "w1:p2")],
    ...[report("w1:p2", "working", 3), report("w1:p2", "idle", 4, "test"), onPane("pane.get", "w1:p2")],
    send("notification.show", { title: "paneward", body: "build needs you" }),
  ],
  "A zoomed tab takes no pane": [
    ...[onPane("pane.zoom", "w1:p2", { mode: "on" }), open(SLEEP), join("w1:p5", "w1:p2", "down")],
    send("layout.export", { tab_id: "w1:t2" }),
    ...[onPane("pane.zoom", "w1:p2", { mode: "off" }), onPane("pane.focus", "w1:p1")],
    send("tab.close", { tab_id: "w1:t5" }),
  ],
  "A pane moved to another workspace keeps its old id and its state": [
    report("w1:p3", "blocked", 1),
    onPane("pane.move", "w1:p3", { destination: { type: "new_workspace" } }),
    ...[occupant("w1:p3"), send("pane.current", { caller_pane_id: "w1:p3" }), send("workspace.list")],
  ],
  "A program that exits takes its pane with it": [
    ...[open(READ), onPane("pane.send_text", "w1:p6", { text: "\r" })],
    ...[onPane("pane.get", "w1:p6", {}, "pane_not_found"), send("tab.list")],
  ],
  Errors: [
    ...[onPane("pane.close", "w1:p6"), occupant("w1:p6"), report("w1:p2", "idle", 9, " ")],
    ...[open(["/no/such"]), open([]), send("layout.export", { tab_id: "w1:t9" })],
    send("layout.set_split_ratio", { tab_id: "w1:t2", path: [true, true], ratio: 0.5 }),
    ...[send("no.such"), { sendRaw: "{bad" }, { sendRaw: '{"id":"1","method":"ping"}' }, { sendRaw: "" }],
  ],
  "A hand-off keeps processes, and drops old ids and states; a program that then exits leaves a shell": [
    ...[send("events.subscribe", { subscriptions: [] }), { do: "handOff" }, send("pane.list")],
    ...[occupant("w1:p2"), occupant("w1:p3"), occupant("w2:p1")],
    ...[onPane("pane.send_text", "w1:p4", { text: "\r" }), occupant("w1:p4", '["/bin/sh"]')],
    ...[onPane("pane.get", "w1:p4"), onPane("pane.close", "w1:p4"), onPane("pane.focus", "w1:p1")],
  ],
  "A restart restores tabs as shells": [
    ...[{ do: "stop" }, { do: "start" }, send("tab.list"), send("pane.list")],
    occupant("w1:p2", '["/bin/sh"]'),
  ],
  "After a crash, unsaved ids are given out again": [
    open(SLEEP),
    { do: "kill" },
    { do: "start" },
    open(SLEEP),
  ],
  "A new tab has a shell": [send("tab.create", { workspace_id: "w1", focus: false })],
};

const server = new PrivateHerdr([process.argv[2] ?? "herdr"]);
try {
  const player = new Player(await server.start());
  const lines = [];
  for (const [note, steps] of Object.entries(SCENES)) {
    lines.push({ note });
    for (const step of steps) lines.push({ ...step, reply: await player.play(step) });
  }
  const text = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  writeFileSync(new URL("../fixtures/herdr/recording.jsonl", import.meta.url), text);
} finally {
  await server.destroy();
}

import { expect, test } from "vitest";
import { finalStatus } from "../../src/core/decide/advance.js";
import { endingsFor, worstOf } from "../../src/core/outcomes.js";
import { listedTasks } from "../../src/core/select.js";
import { ScriptedRun } from "../support/scripted-run.js";

const each = ["x", "y"];
const statuses = (run) =>
  Object.fromEntries(listedTasks(run.state).map(({ plan }) => [plan.id, run.task(plan.id).status]));
const retry = (run, task, more = {}) =>
  run.ask("retry-tasks", { tasks: [task], force: false, dependants: false, ...more });

function finish(run) {
  while (run.running().length > 0) run.succeed(run.running()[0]);
}

test("one item's failure spares the others, skips what needs the group, and is all that a retry runs", () => {
  const run = new ScriptedRun({ tasks: { port: { each, run: "p" }, ship: { needs: "port", run: "s" } } });
  run.fail("port.x");
  expect(statuses(run)).toEqual({ "port.x": "failed", "port.y": "running", ship: "queued" });
  run.succeed("port.y");
  expect(run.task("ship").error).toMatchObject({ remedy: "paneward retry port --run r1" });
  expect(finalStatus(run.state)).toBe("failed");

  retry(run, "port");
  expect(statuses(run)).toEqual({ "port.x": "running", "port.y": "succeeded", ship: "queued" });
  finish(run);
  expect(finalStatus(run.state)).toBe("succeeded");
  expect(() => retry(run, "port")).toThrow("Task port has succeeded.");
});

test("redoing one item makes stale what needed the group, until --dependants runs that again", () => {
  const run = new ScriptedRun({ tasks: { port: { each, run: "p" }, ship: { needs: "port", run: "s" } } });
  finish(run);
  retry(run, "port.x", { force: true });
  finish(run);
  expect(["port.y", "ship"].map((id) => run.task(id).stale)).toEqual([false, true]);
  retry(run, "port", { dependants: true });
  expect(run.running()).toEqual(["ship"]);
  finish(run);
  expect(run.task("ship").stale).toBe(false);
});

test("the group's name cancels and steers all its tasks, and is refused where only one will do", () => {
  const run = new ScriptedRun({ concurrency: 1, tasks: { port: { each, agent: "a", prompt: "p" } } });
  run.ask("steer", { task: "port", text: "Be brief." });
  expect(run.events("message.sent").map(({ taskId }) => taskId)).toEqual(["port.x", "port.y"]);
  expect(() => run.ask("revise", { task: "port", text: "More.", afterAttempt: 0 })).toThrow(
    "port is a group. Name one of its tasks, such as port.x.",
  );
  run.ask("cancel", { task: "port" });
  expect(statuses(run)).toEqual({ "port.x": "cancelled", "port.y": "cancelled" });
  expect(finalStatus(run.state)).toBe("cancelled");
});

test("items that are found during the run are recorded once, and pair up without waiting for the others", () => {
  const run = new ScriptedRun({
    tasks: {
      list: "l",
      port: { each: { from: "list" }, agent: "a", prompt: "p" },
      more: { each: { from: "list" }, followUp: "port", prompt: "m" },
    },
  });
  const expand = (group, items) =>
    run.report(group, "group.expanded", { members: items.map((item) => ({ id: `${group}.${item}`, item })) });
  run.succeed("list");
  expand("port", each);
  expand("more", each);
  expand("port", ["z"]);
  run.restart();
  run.succeed("port.y");
  expect(run.running()).toEqual(["port.x", "more.y"]);
  expect(run.state.tasks.get("more.y").plan.follows).toBe("port.y");
  run.fail("port.x");
  expect(statuses(run)).toMatchObject({ "more.x": "skipped", "more.y": "running" });
  expect(run.state.tasks.has("port.z")).toBe(false);
});

test("a clean-up waits for every end, is told each, hides no failure, and runs again after a retry", () => {
  const run = new ScriptedRun({
    defaults: { needs: "install" },
    tasks: { install: "i", port: { each, run: "p" }, tidy: { after: "port", run: "t" } },
  });
  const endings = () => endingsFor(run.state, run.state.tasks.get("tidy"));
  run.fail("install");
  expect(run.running()).toEqual(["tidy"]);
  expect(endings().map(({ id, status }) => `${id} ${status}`)).toEqual([
    "port.x skipped",
    "port.y skipped",
    "install failed",
  ]);
  run.succeed("tidy");
  expect(finalStatus(run.state)).toBe("failed");

  retry(run, "install");
  run.succeed("install");
  run.ask("cancel", { task: "port.x" });
  expect(run.running()).toEqual(["port.y"]);
  run.succeed("port.y");
  expect([run.running(), worstOf(endings())]).toEqual([["tidy"], "cancelled"]);
});

test("a clean-up with rerun: false is only marked stale by a retry", () => {
  const run = new ScriptedRun({ tasks: { a: "a", tidy: { after: "a", run: "t", rerun: false } } });
  run.fail("a");
  run.succeed("tidy");
  retry(run, "a");
  finish(run);
  expect(run.task("tidy")).toMatchObject({ stale: true, attempts: { length: 1 } });
});

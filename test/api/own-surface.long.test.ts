import { describe, expect, onTestFinished, test } from "vitest";
import { createMyProvider, startMyServer } from "../../fixtures/my-surface.js";
import { attemptsOf, gate, Project } from "../support/project.js";
import { until } from "../support/until.js";
import { start } from "./support.js";

function hiddenTerminals() {
  const server = startMyServer();
  onTestFinished(server.cleanUp);
  return { provider: createMyProvider(server.socket), hangUp: server.closePane };
}

const FAULTS = {
  throws: () => {
    throw new Error("broken");
  },
  "rejects with what has no text": () => Promise.reject(Object.create(null)),
  hangs: () => new Promise(() => {}),
  "returns nonsense": () => ({ id: 7n }),
};

test.each([
  [() => ({ id: "1" }), "open() gave a pane with no valid server"],
  [() => Promise.reject({ code: "full", message: "no room" }), "no room"],
])("why a provider gave no pane is told in words (%#)", async (open, reason) => {
  const surface = { ...hiddenTerminals().provider, open };
  const { tasks } = await (await start(new Project(), { team: { tasks: { a: "true" } }, surface })).wait();
  expect(tasks[0].attempts[0].headlessReason).toContain(reason);
});

describe.each(Object.entries(FAULTS))("a provider that %s", (_, fault) => {
  test("in open is locked out, and every task runs headless", async () => {
    const tasks = { a: "true", b: "true", c: "true", d: { run: "true", needs: ["a", "b", "c"] } };
    const surface = { ...hiddenTerminals().provider, open: fault };
    const status = await (await start(new Project(), { team: { tasks }, surface })).wait();
    expect(Object.values(attemptsOf(status)).flat()).toEqual(Array(4).fill("headless:succeeded"));
    expect(status.surface.lockout.cause).toBe("spawn-fail");
    expect(status.tasks[0].attempts[0].headlessReason).toContain("no pane could be opened");
  });

  test("in every other method loses no work", async () => {
    const project = new Project();
    const { provider, hangUp } = hiddenTerminals();
    const broken = ["inspect", "close", "label", "adopt", "focus", "notify", "dispose"];
    const surface = { ...provider, ...Object.fromEntries(broken.map((name) => [name, fault])) };
    const tasks = { kept: gate("kept"), lost: `test "$PANEWARD_ATTEMPT" = 2 || sleep 600` };
    const run = await start(project, { team: { tasks }, surface });
    await project.event("worker.started", {}, { nth: 2 });
    run.leave();
    await run.wait();
    await run.resume({ surface });
    hangUp((await project.event("surface.spawned", { taskId: "lost" })).data.paneId);
    await project.event("task.succeeded");
    project.open("kept");
    const status = await run.wait();
    expect(attemptsOf(status)).toEqual({
      kept: ["mine:succeeded"],
      lost: ["mine:lost", "headless:succeeded"],
    });
    expect(status.tasks[1].attempts[0].lostTo).toBe("unknown");
  });
});

test("a pane that never runs the view is closed, and its task runs headless", async () => {
  const closed = [];
  const surface = {
    ...hiddenTerminals().provider,
    open: async () => ({ id: "empty", server: "one" }),
    close: async ({ id }) => void closed.push(id),
  };
  const status = await (await start(new Project(), { team: { tasks: { a: "true" } }, surface })).wait();
  expect([attemptsOf(status), closed]).toEqual([{ a: ["headless:succeeded"] }, ["empty"]]);
});

test("unlock sends the labels again, since a surface that was in trouble may have missed them", async () => {
  const project = new Project();
  const sent = [];
  const label = async (_, { task, status }) => {
    if (sent.push(`${task}: ${status}`) === 1) throw new Error("broken");
  };
  const surface = { ...hiddenTerminals().provider, label };
  const run = await start(project, { team: { tasks: { a: "true" } }, surface, keepOpen: true });
  await until("the label has been refused", () => sent.length > 0);
  await run.unlock();
  await until("the label is sent again", () => sent.length > 1);
  expect(sent).toEqual(["a: succeeded", "a: succeeded"]);
});

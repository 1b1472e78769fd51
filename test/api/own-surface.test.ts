import { spawn } from "node-pty";
import { describe, expect, onTestFinished, test } from "vitest";
import { attemptsOf, gate, Project } from "../support/project.js";
import { start } from "./support.js";

/** A whole provider, whose panes are terminals that nobody looks at. */
function hiddenTerminals() {
  const terminals = new Map();
  const hangUp = (id) => terminals.get(id)?.kill();
  onTestFinished(() => [...terminals.keys()].forEach(hangUp));
  const provider = {
    name: "hidden",
    async open({ argv: [program, ...args] }) {
      const id = args.at(-1);
      terminals.set(id, spawn(program, args, { env: {} }));
      terminals.get(id).onExit(() => terminals.delete(id));
      return { id, server: "one" };
    },
    inspect: async ({ id }) => (terminals.has(id) ? "alive" : "pane-closed"),
    close: async ({ id }) => hangUp(id),
  };
  return { provider, hangUp };
}

const FAULTS = {
  throws: () => {
    throw new Error("broken");
  },
  "rejects with what has no text": () => Promise.reject(Object.create(null)),
  hangs: () => new Promise(() => {}),
  "returns nonsense": () => ({ id: 7n }),
};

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
      kept: ["hidden:succeeded"],
      lost: ["hidden:lost", "headless:succeeded"],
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

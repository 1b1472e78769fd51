import { describe, expect, test } from "vitest";
import { lacks } from "../support/programs.js";
import { alive, gate, kill, Project } from "../support/project.js";
import { Tmux } from "../support/tmux.js";
import { control, LIBRARY, runModule } from "./support.js";

const gated = (id) => ({ id, run: `echo "$PANEWARD_ATTEMPT" >> ${id}.ran; ${gate(id)}` });
const asJson = (value) => JSON.parse(JSON.stringify(value));

describe("headless", () => {
  test("gives each worker's outcome", async () => {
    const controller = await control(new Project());
    expect(controller.wouldTryPane()).toBe(false);
    expect(
      await Promise.all([
        controller.spawn({ id: "good", run: 'paneward done "$WORD"', env: { WORD: "yes" } }),
        controller.spawn({ id: "bad", run: ["sh", "-c", "exit 7"] }),
        controller.spawn({ id: "slow", run: "sleep 600", timeout: "50ms" }),
        controller.spawn({ id: "missing", run: ["no-such-program"] }),
      ]),
    ).toMatchObject([
      { id: "good", attempt: 1, outcome: "succeeded", surface: "headless", result: "yes", error: null },
      { outcome: "failed", exitCode: 7 },
      { outcome: "timed_out" },
      { outcome: "failed", error: { message: expect.stringContaining("no-such-program") } },
    ]);
    expect(controller.drainDegraded()).toEqual([]);
  });

  test("a known id joins a live attempt, repeats a success, and follows a failure with its new command", async () => {
    const project = new Project();
    const controller = await control(project);
    const twins = [controller.spawn(gated("a")), controller.spawn(gated("a"))];
    project.open("a");
    const [first, second] = await Promise.all(twins);
    expect([second, await controller.spawn(gated("a"))]).toEqual([first, first]);
    expect(project.read("a.ran")).toBe("1\n");

    await controller.spawn({ id: "b", run: "exit 1" });
    await expect(controller.spawn({ id: "b", run: "true", cwd: "nowhere" })).rejects.toThrow("nowhere");
    expect(await controller.spawn({ id: "b", run: "true" })).toMatchObject({
      attempt: 2,
      outcome: "succeeded",
    });
  });

  test.each([
    [{ id: "../up", run: "true" }, "looks like a path"],
    [{ id: "a", rnu: "true" }, 'Did you mean "run"?'],
    [{ id: "a", run: "true", retries: 2 }, 'no key "retries"'],
    [{ run: "true" }, "needs an id"],
  ])("refuses %j, and goes on", async (worker, message) => {
    const controller = await control(new Project());
    await expect(controller.spawn(worker)).rejects.toThrow(message);
    expect(await controller.spawn({ id: "a", run: "true" })).toMatchObject({
      attempt: 1,
      outcome: "succeeded",
    });
  });

  test.each([{ tasks: { a: "true" } }, { defaults: { retries: 2 } }])(
    "takes no team: %j",
    async (options) => {
      await expect(control(new Project(), options)).rejects.toMatchObject({ code: "bad_option" });
    },
  );

  test("close cancels the live workers and leaves no process", async () => {
    const project = new Project();
    const controller = await control(project);
    const running = controller.spawn(gated("a"));
    await project.written("a.ran");
    const late = controller.spawn(gated("b"));
    await controller.close();
    expect(await Promise.all([running, late])).toMatchObject([
      { outcome: "cancelled" },
      { outcome: "cancelled" },
    ]);
    expect(project.processes()).toEqual([]);
    await expect(controller.spawn(gated("c"))).rejects.toMatchObject({ code: "controller_closed" });
  });

  test("the CLI sees its workers, and can cancel one", async () => {
    const project = new Project();
    const controller = await control(project);
    const running = controller.spawn(gated("a"));
    await project.written("a.ran");
    expect(await project.task("a")).toMatchObject({ status: "running" });
    await project.cli(["cancel", "a"]);
    expect(await running).toMatchObject({ outcome: "cancelled" });
  });

  test("a snapshot is refused while its controller lives, or when it is not one", async () => {
    const project = new Project();
    const snapshot = (await control(project)).snapshot();
    await expect(control(project, { snapshot })).rejects.toMatchObject({ code: "run_locked" });
    await expect(control(project, { snapshot: {} })).rejects.toMatchObject({ code: "bad_snapshot" });
    await expect(control(project, { snapshot: { ...snapshot, runDir: project.dir } })).rejects.toMatchObject({
      code: "unknown_run",
    });
  });

  test("after leave, the next controller gives the failure that nobody heard before it runs anything", async () => {
    const project = new Project();
    const worker = { id: "a", run: `${gated("a").run}; exit 3` };
    const first = await control(project);
    const unheard = first.spawn(worker).catch((error) => error.code);
    await project.written("a.ran");
    await first.leave();
    expect(await unheard).toBe("controller_closed");
    project.open("a");
    await project.event("worker.ended");

    const second = await control(project, { snapshot: asJson(first.snapshot()) });
    expect(await second.spawn(worker)).toMatchObject({ attempt: 1, exitCode: 3 });
    expect(await second.spawn(worker)).toMatchObject({ attempt: 2, exitCode: 3 });
  });
});

describe.skipIf(lacks("tmux"))("on tmux", () => {
  function inTmux() {
    const tmux = new Tmux();
    return { tmux, project: new Project(null, { env: tmux.env }) };
  }

  test("counts panes, and runs headless past maxPanes", async () => {
    const { tmux, project } = inTmux();
    const controller = await control(project, { maxPanes: 2 });
    expect([controller.livePanes(), controller.wouldTryPane()]).toEqual([0, true]);
    const outcomes = ["a", "b", "c"].map((id) => controller.spawn(gated(id)));
    for (const id of "abc") await project.written(`${id}.ran`);
    expect([controller.livePanes(), controller.wouldTryPane()]).toEqual([2, false]);
    for (const id of "abc") project.open(id);
    expect((await Promise.all(outcomes)).map(({ surface }) => surface)).toEqual(["tmux", "tmux", "headless"]);
    expect([controller.livePanes(), controller.wouldTryPane()]).toEqual([0, true]);
    await controller.close();
    expect(tmux.panes()).toEqual([tmux.userPane]);
  });

  test("a lost worker waits in the batch, and goes on headless with its scratch folder and note", async () => {
    const { tmux, project } = inTmux();
    const controller = await control(project, { lockoutAfter: 2 });
    const run = `paneward note halfway; echo kept > "$PANEWARD_SCRATCH/x"; ${gated("a").run}`;
    const lost = controller.spawn({ id: "a", run });
    await project.written("a.ran");
    tmux.call("kill-pane", "-t", (await project.event("surface.spawned")).data.paneId);
    expect(await lost).toMatchObject({ outcome: "lost", lostTo: "pane-closed", surface: "tmux" });
    expect([controller.lockout(), controller.wouldTryPane(), controller.wouldTryPane("a")]).toEqual([
      null,
      true,
      false,
    ]);

    const batch = controller.drainDegraded();
    expect(batch).toMatchObject([{ id: "a", attempt: 1, resumeNote: expect.stringContaining("halfway") }]);
    expect(controller.drainDegraded()).toEqual([]);
    expect(
      await controller.spawn({ id: "a", run: 'cat "$PANEWARD_SCRATCH/x" "$PANEWARD_RESUME_NOTE" > got' }),
    ).toMatchObject({
      attempt: 2,
      outcome: "succeeded",
      surface: "headless",
      headlessReason: "its pane was lost",
    });
    expect(project.read("got")).toBe(`kept\n${batch[0].resumeNote}`);
  });

  test("a dead server is one loss and one batch, and a snapshot keeps both past close", async () => {
    const { tmux, project } = inTmux();
    const first = await control(project);
    const outcomes = ["a", "b", "c"].map((id) => first.spawn(gated(id)));
    for (const id of "abc") await project.written(`${id}.ran`);
    await kill(tmux.pid);
    await Promise.all(outcomes);
    const lockout = first.lockout();
    expect(lockout).toMatchObject({ cause: "degrade", counts: { pane: 0, mux: 1 } });
    await first.close();

    const second = await control(project, { snapshot: asJson(first.snapshot()) });
    expect([second.lockout(), second.wouldTryPane()]).toEqual([lockout, false]);
    expect(second.drainDegraded().map(({ id, cause }) => `${id} ${cause}`)).toEqual(
      ["a", "b", "c"].map((id) => `${id} mux-dead`),
    );
    await second.close();

    const third = await control(project, { snapshot: asJson(second.snapshot()) });
    expect(third.drainDegraded()).toEqual([]);
    expect(await third.spawn({ id: "a", run: "true" })).toMatchObject({ attempt: 2, outcome: "succeeded" });
  });

  test("after its process is killed, a snapshot from before any spawn adopts the live worker", async () => {
    const { project } = inTmux();
    const { child } = runModule(
      project,
      "first.mjs",
      `import { writeFileSync } from "node:fs";
       import { createSurfaceController } from "${LIBRARY}";
       const controller = await createSurfaceController({ runId: "r1" });
       writeFileSync("snapshot.json", JSON.stringify(controller.snapshot()));
       await controller.spawn(${JSON.stringify(gated("a"))});`,
    );
    await project.written("a.ran");
    const worker = await project.event("worker.started");
    await kill(child.pid);

    const controller = await control(project, { snapshot: JSON.parse(project.read("snapshot.json")) });
    const adopted = controller.spawn(gated("a"));
    expect([controller.livePanes(), alive(worker.data.pid)]).toEqual([1, true]);
    project.open("a");
    expect(await adopted).toMatchObject({ attempt: 1, outcome: "succeeded", surface: "tmux" });
    expect(project.read("a.ran")).toBe("1\n");
  });
});

import { describe, expect, test } from "vitest";
import { lacks } from "../../support/programs.js";
import { gate, Project } from "../../support/project.js";
import { Tmux } from "../../support/tmux.js";
import { until } from "../../support/until.js";

function started(team) {
  const [tmux, project] = [new Tmux(), new Project(team)];
  const ours = (format) => tmux.panes(format).slice(1).sort();
  const become = (format, wanted) =>
    until(`the panes are ${wanted}`, () => ours(format).join() === wanted.join());
  return { tmux, project, ours, become, run: project.run([], { env: tmux.env }) };
}

describe.skipIf(lacks("tmux"))("layouts", () => {
  test("`windows` gives each live task a window that is named for it, and takes no focus", async () => {
    const { tmux, project, become, run } = started({
      layout: "windows",
      tasks: { a: gate("a"), b: gate("go"), c: { run: gate("go"), needs: "a" } },
    });
    await become("#{window_name} #{window_panes} #{window_active}", ["a: running 1 0", "b: running 1 0"]);
    project.open("a");
    await become("#{window_name}", ["b: running", "c: running"]);
    project.open("go");
    expect((await run.done).code).toBe(0);
    expect(tmux.panes()).toEqual([tmux.userPane]);
  });

  test.each(["tiled", "windows"])(
    "`keepFailedPanes` keeps a failed task's pane past the run, until a key (%s)",
    async (layout) => {
      const { tmux, project, ours, become, run } = started({
        layout,
        keepFailedPanes: true,
        concurrency: 1,
        maxPanes: 2,
        tasks: { bad: "echo the evidence; exit 3", good: "true", later: "true" },
      });
      const { code, json } = await run.done;
      expect(code).toBe(1);
      expect(json.tasks.map(({ attempts }) => attempts[0].surface)).toEqual(["tmux", "tmux", "tmux"]);
      expect(ours("#{pane_title}")).toEqual(["bad: failed"]);
      const [pane] = ours();
      await tmux.shows(pane, /the evidence.*Press any key/s);
      tmux.keys(pane, "x");
      await become("#{pane_id}", []);
      await until("nothing of the run is left", () => project.processes().length === 0);
    },
  );

  test("no more than `maxPanes` failures are kept, and they are the latest", async () => {
    const { ours, run } = started({
      keepFailedPanes: true,
      concurrency: 1,
      maxPanes: 2,
      tasks: { a: "false", b: "false", c: "false", good: "true" },
    });
    await run.done;
    expect(ours("#{pane_title}")).toEqual(["b: failed", "c: failed"]);
  });

  test("a pane is kept for a failed check, although another task wanted one while that ran", async () => {
    const { ours, run } = started({
      keepFailedPanes: true,
      tasks: {
        bad: { run: "true", check: `touch checking.open; ${gate("later")}; false` },
        first: { run: gate("checking"), visible: false },
        later: { run: "touch later.open", check: "true", needs: "first" },
      },
    });
    await run.done;
    expect(ours("#{pane_title}")).toEqual(["bad: failed"]);
  });

  test("a kept pane ends on the last words of a task that flooded it", async () => {
    const { tmux, ours, run } = started({
      keepFailedPanes: true,
      tasks: { a: "yes 0123456789012345678901234567890123456789 | head -n 200000; echo the evidence; false" },
    });
    await run.done;
    await tmux.shows(ours()[0], /the evidence.*Press any key/s);
  });

  test("a pane is not kept for an attempt that a retry made good", async () => {
    const { ours, run } = started({
      keepFailedPanes: true,
      tasks: { a: { run: '[ "$PANEWARD_ATTEMPT" = 2 ]', retries: 1 } },
    });
    expect((await run.done).code).toBe(0);
    expect(ours()).toEqual([]);
  });

  test("a task's retries keep one pane, not one each", async () => {
    const { ours, run } = started({ keepFailedPanes: true, tasks: { a: { run: "false", retries: 2 } } });
    await run.done;
    expect(ours("#{pane_title}")).toEqual(["a: failed"]);
  });

  test("a kept pane closes on a key also where tmux keeps dead panes", async () => {
    const { tmux, project, become, ours, run } = started({
      keepFailedPanes: true,
      tasks: { a: `${gate("go")}; false` },
    });
    tmux.call("set-option", "-g", "remain-on-exit", "on");
    project.open("go");
    await run.done;
    expect(ours()).toHaveLength(1);
    tmux.keys(ours()[0], "x");
    await become("#{pane_id}", []);
  });
});

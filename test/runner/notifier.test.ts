import { describe, expect, test } from "vitest";
import { lacks } from "../support/programs.js";
import { gate, kill, Project } from "../support/project.js";
import { Terminal } from "../support/terminal.js";
import { Tmux } from "../support/tmux.js";
import { until } from "../support/until.js";

const toldOf = (project) =>
  project
    .read("told")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

describe("the notify command", () => {
  test("gets each need of a person, and the run's end, as JSON", async () => {
    const project = new Project({
      notify: "cat >> told",
      tasks: { a: "paneward hold --key push && paneward ask 'Why $(not)?'" },
    });
    const run = project.run();
    await until("the call is told of", () => toldOf(project).length === 1);
    await project.cli(["approve", "a1"]);
    await until("the question is told of", () => toldOf(project).length === 2);
    await project.cli(["answer", "q1", "so"]);
    await run.done;
    expect(toldOf(project)).toMatchObject([
      {
        type: "approval.requested",
        runId: "r1",
        taskId: "a",
        message: "a: Wants approval: push",
        remedy: "paneward approve a1 --run r1",
      },
      { type: "question.asked", message: "a: Asks: Why $(not)?" },
      { type: "run.finished", runId: "r1", data: { status: "succeeded" }, remedy: null },
    ]);
  });

  test("is not told of a call that its mode lets through", async () => {
    const project = new Project({
      notify: "cat >> told",
      approvals: { mode: "auto" },
      tasks: { a: "paneward hold --key k" },
    });
    expect((await project.run().done).code).toBe(0);
    expect(toldOf(project).map(({ type }) => type)).toEqual(["run.finished"]);
  });

  test.each([["exit 9"], [["no-such-notifier"]]])(
    "costs the run nothing by failing as %j",
    async (notify) => {
      const project = new Project({ notify, tasks: { a: "true" } });
      expect((await project.run().done).code).toBe(0);
      expect(project.read(".paneward/runs/r1/diagnostics.log")).toContain("The notify command failed.");
    },
  );

  test("that hangs is stopped, and of those queued behind it only the latest runs", async () => {
    const project = new Project({
      notify: "cat >> told; [ -e hung ] || { touch hung; exec sleep 600; }",
      tasks: { a: "paneward ask 1", b: "paneward ask 2", c: "paneward ask 3" },
    });
    const run = project.run();
    await project.event("question.asked", {}, { nth: 3 });
    await project.cli(["cancel"]);
    await run.done;
    const told = toldOf(project).map(({ type, data }) => data.id ?? type);
    expect(told.filter((id) => id !== "q3")).toEqual(["q1", "run.finished"]);
  });
});

describe.skipIf(lacks("tmux"))("tmux's own notice", () => {
  /** A person attached to a server. Notices pass, so all that reaches their terminal is kept. */
  async function attached(project) {
    const [tmux, outer] = [new Tmux(), new Tmux()];
    const pane = outer.window(["env", "-u", "TMUX", "tmux", "-u", "-S", tmux.socket, "attach"]);
    await outer.shows(pane, "[user]");
    outer.call("pipe-pane", "-t", pane, `cat > '${project.path("terminal")}'`);
    const noticed = (text) => until(`tmux has shown ${text}`, () => project.read("terminal").includes(text));
    return { tmux, noticed, sees: (text) => outer.shows(pane, text) };
  }

  test("tells of a question, as text however long, and of the run's end", async () => {
    const project = new Project({
      tasks: { a: `paneward ask "#(touch x) #[bold]100%d'; $(yes "'" | head -n 7000)"` },
    });
    const { tmux, noticed } = await attached(project);
    const run = project.run([], { env: tmux.env });
    await noticed("paneward: a: Asks: #(touch x) #[bold]100%d';");
    await project.cli(["answer", "q1", "yes"]);
    await run.done;
    await noticed("paneward: Run r1 has ended: succeeded.");
  });

  test.each([false, true])(
    "is left out while the run's dashboard is in sight, since it would freeze that (new runner: %s)",
    async (resumed) => {
      const project = new Project({ tasks: { a: gate("go") } });
      const { tmux, sees } = await attached(project);
      const terminal = new Terminal(project, ["run", "--run-id", "r1"], { tmux, inside: true });
      tmux.call("select-window", "-t", terminal.pane);
      await sees(/a +running +tmux/);
      if (resumed) {
        await kill((await project.status()).runnerPid);
        await until("the run has a new runner", () => project.events("runner.started").length === 2);
      }
      project.open("go");
      await sees("Run r1 succeeded");
      expect(tmux.call("show-messages")).not.toContain("message: paneward");
    },
  );
});

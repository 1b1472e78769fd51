import { describe, expect, test } from "vitest";
import { lacks } from "../support/programs.js";
import { alive, gate, kill, Project } from "../support/project.js";
import { Terminal } from "../support/terminal.js";
import { Tmux } from "../support/tmux.js";
import { until } from "../support/until.js";

describe("the notify command", () => {
  test("gets each need of a person, and the run's end, as JSON", async () => {
    const project = new Project({
      notify: "cat >> told",
      tasks: { a: "paneward hold --key push && paneward ask 'Why $(not)?'" },
    });
    const run = project.run();
    await until("the call is told of", () => project.told().length === 1);
    await project.cli(["approve", "a1"]);
    await until("the question is told of", () => project.told().length === 2);
    await project.cli(["answer", "q1", "so"]);
    await run.done;
    expect(project.told()).toMatchObject([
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

  test("describes each event itself, whatever else its task waits for", async () => {
    const run = `paneward hold --key one & ${gate("two")}; paneward hold --key two & ${gate("ask")}; paneward ask Why?`;
    const project = new Project({ notify: "cat >> told", tasks: { a: run } });
    project.run();
    for (const [count, next] of ["two", "ask", "end"].entries()) {
      await until("the next is told of", () => project.told().length > count);
      project.open(next);
    }
    expect(project.told()).toMatchObject([
      { message: "a: Wants approval: one", remedy: "paneward approve a1 --run r1" },
      { message: "a: Wants approval: two", remedy: "paneward approve a2 --run r1" },
      { message: "a: Asks: Why?", remedy: "paneward answer q1 'YOUR ANSWER' --run r1" },
    ]);
  });

  test("gets what was queued when the runner was killed, and then hears that the run is interrupted", async () => {
    const project = new Project({
      notify: `${gate("slow")}; cat >> told`,
      tasks: { a: "paneward ask 1", b: "paneward ask 2" },
    });
    await project.run(["--detach"]).done;
    await project.event("question.asked", {}, { nth: 2 });
    // The runner answers only after it has handed on the notices of what came before.
    await project.cli(["mode", "manual"]);
    await kill((await project.status()).runnerPid);
    project.open("slow");
    await until("all is told", () => project.told().length === 3);
    expect(project.told()).toMatchObject([
      { data: { id: "q1" } },
      { data: { id: "q2" } },
      { type: "run.interrupted", remedy: "paneward resume --run r1" },
    ]);
  });

  test("is not told of a call that its mode lets through", async () => {
    const project = new Project({
      notify: "cat >> told",
      approvals: { mode: "auto" },
      tasks: { a: "paneward hold --key k" },
    });
    expect((await project.run().done).code).toBe(0);
    expect(project.told().map(({ type }) => type)).toEqual(["run.finished"]);
  });

  test.each([["exit 9"], [["no-such-notifier"]]])(
    "costs the run nothing by failing as %j",
    async (notify) => {
      const project = new Project({ notify, tasks: { a: "true" } });
      expect((await project.run().done).code).toBe(0);
      expect(project.read(".paneward/runs/r1/diagnostics.log")).toContain("The notify command failed.");
    },
  );

  test("that hangs is stopped whole, and of those queued behind it only the latest runs", async () => {
    const project = new Project({
      notify: "cat >> told; [ -e hung ] || { touch hung; sh -c 'echo $$ > hung; exec sleep 600' | cat; }",
      tasks: { a: "paneward ask 1", b: "paneward ask 2", c: "paneward ask 3" },
    });
    const run = project.run();
    await project.event("question.asked", {}, { nth: 3 });
    await project.cli(["cancel"]);
    await run.done;
    const told = project.told().map(({ type, data }) => data.id ?? type);
    expect(told.filter((id) => id !== "q3")).toEqual(["q1", "run.finished"]);
    expect(alive(Number(project.read("hung")))).toBe(false);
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

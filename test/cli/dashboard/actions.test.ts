import { describe, expect, test } from "vitest";
import { lacks } from "../../support/programs.js";
import { gate, Project } from "../../support/project.js";
import { Terminal } from "../../support/terminal.js";
import { until } from "../../support/until.js";

function running(tasks, options) {
  const project = new Project({ tasks });
  return { project, terminal: new Terminal(project, ["run", "--run-id", "r1"], options) };
}

describe.skipIf(lacks("tmux"))("the dashboard's keys", () => {
  test("a held call rings the bell, and is approved only once all of it has been shown", async () => {
    const { project, terminal } = running({
      deploy: `paneward hold --key k --summary Ship -- echo "$(seq 60) the end" > out`,
    });
    await terminal.shows("! deploy  Wants approval: Ship");
    await terminal.hearsBell();
    await terminal.press("a", "│ echo '1");
    await terminal.press(["y", "Down"], /2-\d+ of \d+/);
    expect(project.events("approval.decided")).toEqual([]);
    await terminal.press("End", "│ 60 the end'");
    await terminal.press("y", "Run r1 succeeded");
    expect(project.read("out")).toContain("the end");
  });

  test("a call is denied with a reason, and `always` asks first", async () => {
    const { project, terminal } = running({
      deploy: "paneward hold --key one; paneward hold --key two && paneward hold --key three",
    });
    await terminal.shows("Wants approval: one");
    await terminal.press(["d", "not on Fridays", "Enter"], "Wants approval: two");
    await terminal.press(["a", "A"], "Approve this and all later calls of deploy?");
    await terminal.press("y", "Run r1 succeeded");
    expect(project.events("approval.decided")[0].data).toMatchObject({
      status: "denied",
      reason: "not on Fridays",
    });
  });

  test("a question is answered and a task steered, with what was typed", async () => {
    const { project, terminal } = running({
      asker: `paneward ask 'Which one?' > answer; ${gate("go")}; paneward inbox > inbox`,
    });
    await terminal.shows("! asker  Asks: Which one?");
    await terminal.press("a", "│ Which one?");
    await terminal.press(["qy 字x", "BSpace", "Left", "漢", "Enter"], "Answered q1.");
    expect(await project.written("answer")).toBe("qy 漢字");
    await terminal.press(["s", "never mind", "C-c"], "q leave");
    await terminal.press(["s", "go faster", "Enter"], "Sent to asker.");
    project.open("go");
    expect(await project.written("inbox")).toMatch(/^[^\n]*go faster$/);
  });

  test("a task is added with its id and its command, and a taken id is refused", async () => {
    const { project, terminal } = running({ a: gate("go") });
    await terminal.shows(/a +running/);
    await terminal.press(["+", "a", "Enter", "true", "Enter"], "already has a task a.");
    await terminal.press(["+", "b", "Enter", "@nobody Do it.", "Enter"], /"nobody"/);
    await terminal.press(["+", "b", "Enter", "echo hi > out", "Enter"], /b +succeeded/);
    expect(project.read("out")).toBe("hi\n");
  });

  test("cancel and retry ask first, and a paste is no command", async () => {
    const { project, terminal } = running({ a: gate("go"), b: gate("go") });
    await terminal.shows(/b +running/);
    terminal.tmux.call("set-buffer", "Cycy");
    terminal.tmux.call("paste-buffer", "-p", "-t", terminal.pane);
    await terminal.press(["Down", "c"], "Cancel b?");
    await terminal.press(["n", "C"], "Cancel the whole run?");
    await terminal.press("Enter", "q leave");
    expect(project.events().filter(({ type }) => /cancel|stop/.test(type))).toEqual([]);
    await terminal.press(["c", "y"], /b +cancelled/);
    await terminal.press("r", "Retry b?");
    await terminal.press("y", /b +running/);
    await terminal.press(["C", "y"], "Run r1 cancelled");
    expect(await terminal.exitCode()).toBe(130);
  });

  test("watch retries a task of an ended run, and pages through its attempts' logs", async () => {
    const project = new Project({
      tasks: { a: 'echo "try $PANEWARD_ATTEMPT"; seq 100; [ "$PANEWARD_ATTEMPT" = 2 ]' },
    });
    await project.run().done;
    const terminal = new Terminal(project, ["watch"]);
    await terminal.shows(/a +failed/);
    await terminal.press(["r", "y"], /run r1 +succeeded/);
    await terminal.press("l", /attempt 2 of 2.*\n100 *\n/s);
    await terminal.press("Home", "try 2");
    await terminal.press("Left", "attempt 1 of 2 · failed");
    await terminal.press("g", "try 1");
    await terminal.press(["q", "c"], "a has ended.");
    await terminal.press("C", "The run has ended.");
  });

  test("a key is offered only for the task that it would act on", async () => {
    const { terminal } = running({ one: "paneward ask Why", two: "paneward hold --key k" });
    await terminal.shows(/! one .* a answer\n! two .* tab select\n/);
    await terminal.press("Tab", /! one .* tab select\n! two .* a review\n/);
    await terminal.press("d", "Deny a1 of two. Reason, if any: ");
  });

  test("inside tmux, Enter goes to the task's pane, and u lifts the lockout that its loss brings", async () => {
    const { project, terminal } = running({ a: gate("go"), b: gate("go") }, { inside: true });
    const { tmux } = terminal;
    await project.event("worker.started", { taskId: "b" });
    const { paneId } = (await project.event("surface.spawned", { taskId: "b" })).data;
    await terminal.shows(new RegExp(`b +running +tmux ${paneId}`));
    await terminal.press("Down", /❯ ▸ b.*enter pane/s);
    await terminal.press("Enter");
    await until(
      "the pane is in front",
      () => tmux.call("display-message", "-p", "-t", "user:", "#{pane_id}") === paneId,
    );
    tmux.call("kill-pane", "-t", paneId);
    await terminal.shows("tmux is locked out (1 pane lost)");
    await terminal.press("u", "New tasks get panes again.");
  });

  test("elsewhere, Enter attaches, and Ctrl-] comes back", async () => {
    const run = String.raw`printf '\033[?1049hname?\n'; read name; echo "$name" > name; ${gate("go")}`;
    const { project, terminal } = running({ a: { run, tty: true } });
    await terminal.shows(/name\?.*enter attach/s);
    await terminal.press("Enter", /^(?!.*LATEST).*name\?/s);
    await terminal.press(["quit", "Enter"]);
    expect(await project.written("name")).toBe("quit");
    await terminal.press("C-]", /❯ ▸ a +running/);
    project.open("go");
    expect(await terminal.restored()).toBe(true);
  });
});

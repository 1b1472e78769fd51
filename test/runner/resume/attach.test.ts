import { describe, expect, test } from "vitest";
import { lacks } from "../../support/programs.js";
import { attemptsOf, CLI, gate, Project } from "../../support/project.js";
import { Tmux } from "../../support/tmux.js";
import { until } from "../../support/until.js";

test("`attach` shows a worker's recent and new output, and refuses a task with no worker", async () => {
  const project = new Project({
    tasks: { a: `echo early; echo > up; ${gate("a")}; echo late`, b: { run: "true", needs: ["a"] } },
  });
  const run = project.run();
  await project.written("up");
  const attached = project.start(["attach", "a"]);
  await until("the recent output is shown", () => attached.output().includes("early"));
  expect(await project.cli(["attach", "b"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no live worker"),
  });
  project.open("a");
  expect(await attached.done).toMatchObject({ code: 0, stdout: "early\nlate\n" });
  await run.done;
});

describe.skipIf(lacks("tmux"))("on a terminal", () => {
  /** Any later key would restart the output, so Ctrl-S comes last, in one write with a line that the worker reads. */
  async function leaveAfterCtrlS(before, after) {
    const tmux = new Tmux();
    const run = `${before}; echo > up; read line; echo > heard; ${gate("a")}; ${after}`;
    const project = new Project({ onSurfaceLoss: "continue", tasks: { a: run } }, { env: tmux.env });
    const { done } = project.run();
    await project.written("up");
    const { paneId } = (await project.event("surface.spawned")).data;
    tmux.keys(paneId, "-l", "\r\x13");
    await project.written("heard");
    tmux.call("kill-pane", "-t", paneId);
    await project.event("surface.degraded");
    project.open("a");
    return (await done).json.tasks[0];
  }

  test("output that Ctrl-S has stopped flows again when the viewer leaves", async () => {
    expect((await leaveAfterCtrlS("true", "seq 100000")).status).toBe("succeeded");
  });

  test("a program that takes Ctrl-S for a key is sent no Ctrl-Q", async () => {
    const { result } = await leaveAfterCtrlS(
      "stty -ixon -icanon",
      'stty min 0; paneward done "got $(cat | wc -c)"',
    );
    expect(result).toMatch(/^got +1$/);
  });

  test("typing and resizing reach a worker with a pty, and no way of leaving harms it", async () => {
    const script =
      'trap \'echo size $(stty size)\' WINCH; echo ready; while [ "$word" != quit ]; do read word && echo "heard $word"; done; true';
    const project = new Project({ tasks: { a: { run: script, tty: true } } });
    const run = project.run();
    await project.event("worker.started");
    const tmux = new Tmux();
    const attach = () =>
      tmux.window(
        [
          "sh",
          "-c",
          '"$@"; stty -a | grep -o " icanon"; exec sleep 1000',
          "sh",
          process.execPath,
          CLI,
          "attach",
          "a",
        ],
        { cwd: project.dir },
      );

    const first = attach();
    await tmux.shows(first, "ready");
    tmux.keys(first, "one", "Enter");
    await tmux.shows(first, "heard one");
    tmux.call("resize-window", "-t", first, "-x", "90", "-y", "33");
    await tmux.shows(first, "size 33 90");
    tmux.keys(first, "C-]");
    await tmux.shows(first, /the worker goes on.* icanon/s);

    const second = attach();
    await tmux.shows(second, "heard one");
    tmux.call("kill-pane", "-t", second);
    const third = attach();
    await tmux.shows(third, "heard one");
    tmux.keys(third, "quit", "Enter");
    expect(attemptsOf((await run.done).json).a).toEqual(["headless:succeeded"]);
  });
});

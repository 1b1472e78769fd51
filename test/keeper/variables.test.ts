import { describe, expect, test } from "vitest";
import { lacks } from "../support/programs.js";
import { Stage } from "./stage.js";

describe.skipIf(lacks("tmux"))("a worker's variables", () => {
  test("name its own terminal, and never the caller's", async () => {
    const callers = [
      "GPG_TTY",
      "SSH_TTY",
      "WINDOWID",
      "STY",
      "WINDOW",
      "KITTY_WINDOW_ID",
      "ZELLIJ",
      "TERM_PROGRAM",
    ];
    const save = "tty > $PANEWARD_TASK_ID.tty; env > $PANEWARD_TASK_ID.env";
    const { project, run } = new Stage(
      {
        tasks: {
          pane: save,
          tty: { run: save, tty: true, visible: false },
          pipes: { run: save, visible: false },
          own: { run: save, env: { GPG_TTY: "/dev/chosen" } },
        },
      },
      { env: { ...Object.fromEntries(callers.map((name) => [name, "callers-own"])), TERM: "dumb" } },
    );
    await run.done;
    const variable = (id, name) => new RegExp(`^${name}=(.*)`, "m").exec(project.read(`${id}.env`))?.[1];
    for (const id of ["pane", "tty", "pipes"]) expect(project.read(`${id}.env`)).not.toContain("callers-own");
    expect(["pane", "tty", "pipes", "own"].map((id) => variable(id, "GPG_TTY"))).toEqual([
      project.read("pane.tty").trim(),
      project.read("tty.tty").trim(),
      undefined,
      "/dev/chosen",
    ]);
    expect(variable("tty", "TERM")).toBe("xterm-256color");
  });

  test.skipIf(lacks("less"))("start no pager, unless the task names one", async () => {
    const diff = "git -c core.pager=less diff --no-index /dev/null long; true";
    const stage = new Stage(
      {
        tasks: {
          plain: diff,
          any: { run: diff, env: { PAGER: "less" } },
          git: { run: diff, env: { GIT_PAGER: "less" } },
        },
      },
      { env: { PAGER: "less", GIT_PAGER: "less" }, files: { long: "a line\n".repeat(500) } },
    );
    await stage.project.event("worker.completed", { taskId: "plain", exitCode: 0 });
    for (const id of ["any", "git"]) await stage.tmux.shows(await stage.pane(id), /\+a line\n:$/);
  });
});

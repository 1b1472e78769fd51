import { readFileSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { installCopy } from "../support/machine.js";
import { lacks } from "../support/programs.js";
import { gate, Project } from "../support/project.js";
import { Terminal } from "../support/terminal.js";
import { Stage } from "./stage.js";

/** Draws as agents' UIs do: only the cells that change. */
const UI = [
  "printf '\\033[2J\\033[HReading files\\033[3;1H• 1s esc to cancel'",
  "for n in 2 3 4 5 6 7 8 9; do printf '\\033[3;1H◦\\033[3;3H%s' $n; done",
  "printf '\\033[1;1HWrit'",
].join("; ");

describe.skipIf(lacks("tmux"))("the text of a worker's screen", () => {
  test("is the dashboard's latest and last output", async () => {
    const stage = new Stage({ tasks: { a: `${UI}; ${gate("a")}; printf '\\033[3;3H0'; exec sleep 1000` } });
    await stage.pane();
    const terminal = new Terminal(stage.project, ["watch"]);
    await terminal.shows(/a +running .*◦ 9s esc to cancel\n.*Writing files\n *◦ 9s esc to cancel\n/s);
    stage.project.open("a");
    await terminal.shows(/a +running .*◦ 0s esc to cancel/);
  });

  test.each([
    ["the normal screen", ""],
    [
      "an alternate screen that it leaves on SIGHUP",
      `trap "printf '\\033[?1049l'; exit" HUP; printf '\\033[?1049h';`,
    ],
  ])("is a resume note's last output, for a worker on %s", async (_, start) => {
    const run = `if [ $PANEWARD_ATTEMPT = 1 ]; then ${start} ${UI}; read _; else cp $PANEWARD_RESUME_NOTE note; fi`;
    const stage = new Stage({ tasks: { a: run } });
    const pane = await stage.pane();
    await stage.tmux.shows(pane, "Writing");
    stage.tmux.call("kill-pane", "-t", pane);
    await stage.run.done;
    expect(stage.project.read("note")).toContain("\nWriting files\n◦ 9s esc to cancel\n");
  });
});

test("the emulator is found after the install has gone", async () => {
  const project = new Project({ tasks: { a: { run: `${gate("a")}; ${UI}`, tty: true } } });
  const { folder, cli } = installCopy(project);
  const { done } = project.run([], { cli });
  await project.event("worker.started");
  rmSync(folder, { recursive: true });
  project.open("a");
  await done;
  expect(project.read(".paneward/runs/r1/tasks/a/1.screen")).toBe("Writing files\n◦ 9s esc to cancel\n");
});

test("a run with no terminal never loads the emulator", async () => {
  const project = new Project({ tasks: { a: UI } });
  const { folder, cli } = installCopy(project);
  const loaded = project.path("loaded");
  expect(readFileSync(`${folder}/dist/keeper.bundle.cjs`, "utf8")).not.toContain("@xterm");
  project.write(`../install/dist/emulator.cjs`, `require("fs").writeFileSync("${loaded}", "yes")`);
  await project.run([], { cli }).done;
  expect(project.read("loaded")).toBe("");
  project.write("team.yaml", JSON.stringify({ tasks: { a: { run: UI, tty: true } } }));
  await project.cli(["run"], { cli });
  expect(project.read("loaded")).toBe("yes");
});

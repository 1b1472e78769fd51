import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { systemTable } from "../../../src/os/identity.js";
import { findProgram, lacks } from "../../support/programs.js";
import { attemptsOf, Project } from "../../support/project.js";
import { Terminal } from "../../support/terminal.js";
import { until } from "../../support/until.js";

/** The demo's tmux, keeper and workers all have the project's HOME, or name the demo's folder. */
function processesOf(project, folder = "\0") {
  const table = systemTable();
  const argvOf = (pid) => table.argv(pid).join(" ");
  return table
    .all()
    .filter(({ pid }) => table.carries(pid, `HOME=${project.env.HOME}`) || argvOf(pid).includes(folder))
    .map(({ pid }) => argvOf(pid))
    .filter((argv) => !/sleep 600$/.test(argv));
}

function folderOf(project) {
  return until(
    "the demo has a folder",
    () => /\S+paneward_demo-\w+/.exec(processesOf(project).join(" "))?.[0],
  );
}

/**
 * A folder for PATH with a `sleep` that skips the pauses which are there for a person's eyes, once
 * `hurry` has been called. Until then the demo's workers stand still.
 */
function hurriedBin(project) {
  const [bin, sleep] = [join(project.root, "bin"), findProgram("sleep")];
  const script = [
    "#!/bin/sh",
    `case $1 in *.*) ;; *) exec ${sleep} "$1" ;; esac`,
    `until [ -e '${project.root}/hurry' ]; do ${sleep} 0.02; done`,
  ];
  mkdirSync(bin);
  writeFileSync(join(bin, "sleep"), script.join("\n"), { mode: 0o755 });
  return bin;
}

const hurry = (project) => writeFileSync(join(project.root, "hurry"), "");

async function expectNothingLeft(project, folder) {
  await until("the demo's processes are gone", () => processesOf(project, folder).length === 0);
  expect(existsSync(folder)).toBe(false);
  expect(readdirSync(project.dir).filter((name) => !/^(stty|cli)\./.test(name))).toEqual([]);
  expect(readdirSync(project.env.HOME)).toEqual([]);
}

describe.skipIf(lacks("tmux"))("the demo, with tmux", () => {
  test("unattended, it loses a pane and finishes that task headless from where it stopped", async () => {
    const project = new Project();
    const env = { PATH: `${hurriedBin(project)}:${project.env.PATH}` };
    hurry(project);
    const { code, json, stderr } = await project.cli(["demo", "--json"], { env });
    expect(code).toBe(0);
    expect(attemptsOf(json)).toEqual({
      build: ["tmux:succeeded"],
      migrate: ["tmux:lost", "headless:succeeded"],
      test: ["tmux:succeeded"],
      release: ["headless:succeeded"],
    });
    expect(json.tasks[1].result).toMatch(/^resumed at row (4\d{3}|5000) of 8000$/);
    expect(stderr).toContain("Try next:");
    await expectNothingLeft(project, dirname(dirname(dirname(json.runDir))));
  });

  test("inside another tmux, the dashboard and the workers share one screen, and the summary stays", async () => {
    const project = new Project();
    const terminal = new Terminal(project, ["demo"], { inside: true, size: [80, 30] });
    await terminal.shows(/LATEST.*build: running.*test: running/s);
    const folder = await folderOf(project);
    await terminal.shows(/carries on headless.*migrate +running +headless/s);
    expect(await terminal.restored()).toBe(true);
    expect(await terminal.exitCode()).toBe(0);
    await terminal.shows(/^earlier output\n\n +✓ build.*4 succeeded.*Try next:/s);
    expect(terminal.tmux.panes()).toHaveLength(2);
    await expectNothingLeft(project, folder);
  });

  test.each([[["C-c"]], [["C-b", "d"]], [["q"]]])("the keys %j stop it, and it cleans up", async (keys) => {
    const project = new Project();
    const terminal = new Terminal(project, ["demo"]);
    await terminal.shows("LATEST");
    const folder = await folderOf(project);
    await terminal.press(keys, "The demo was stopped");
    expect(await terminal.exitCode()).toBe(130);
    await expectNothingLeft(project, folder);
  });

  test.each([
    ["a hang-up", (child) => child.kill("SIGHUP")],
    ["a closed pipe", (child, project) => child.stdout.destroy().once("close", () => hurry(project))],
  ])("after %s, it cleans up", async (_, stop) => {
    const project = new Project();
    const env = { PATH: `${hurriedBin(project)}:${project.env.PATH}` };
    const { child, done, output } = project.start(["demo"], { env });
    await until("a worker has started", () => output().includes("started (tmux)"));
    const folder = await folderOf(project);
    stop(child, project);
    await done;
    await expectNothingLeft(project, folder);
  });
});

test("without tmux, the demo runs headless and says how to install it", async () => {
  const project = new Project();
  const bin = hurriedBin(project);
  hurry(project);
  for (const name of ["sh", "mv", "mkfifo", "ps"].filter(findProgram))
    symlinkSync(findProgram(name), join(bin, name));
  const { code, stdout } = await project.cli(["demo"], { env: { PATH: bin } });
  expect(code).toBe(0);
  expect(stdout).toMatch(/4 succeeded.*apt install tmux/s);
});

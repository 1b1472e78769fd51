import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { startHerdrTrial } from "../support/herdr.js";
import { findProgram, lacks } from "../support/programs.js";
import { gate, kill, Project } from "../support/project.js";
import { Tmux } from "../support/tmux.js";

/** A project whose doctor finds only these scripts on PATH. */
function withPrograms(scripts = {}) {
  const project = new Project();
  mkdirSync(project.path("bin"));
  for (const [name, script] of Object.entries(scripts))
    project.write(`bin/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const doctor = (env = {}, flags = ["--json"]) =>
    project.cli(["doctor", ...flags], { env: { PATH: project.path("bin"), ...env } });
  return { project, doctor };
}

const statuses = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));

test("gives versions, and tells old, broken and missing programs apart", async () => {
  const { doctor } = withPrograms({
    tmux: "echo tmux 3.1c",
    git: "echo git version 2.40.0",
    claude: "printf '2.1.0 \\033[2J(Claude Code)\\n'",
    codex: "exit 1",
  });
  const { code, json } = await doctor();
  expect([code, json.surface.name, json.leftovers]).toEqual([0, "headless", []]);
  expect(statuses(json)).toEqual({
    node: "ok",
    pty: "ok",
    tmux: "warn",
    herdr: "absent",
    zellij: "absent",
    git: "ok",
    claude: "ok",
    codex: "warn",
    pi: "absent",
    gemini: "absent",
    opencode: "absent",
    qwen: "absent",
  });
  const { stdout } = await doctor({}, []);
  expect(stdout).toMatch(/tmux 3\.1c .* is older than 3\.2\n +→ Install tmux/);
  expect(stdout).toContain("2.1.0");
  expect(stdout).not.toContain("\x1b");
});

test("takes 3.10 to be newer than 3.2", async () => {
  expect(statuses((await withPrograms({ tmux: "echo tmux 3.10" }).doctor()).json).tmux).toBe("ok");
});

test("fails when no terminal can be made", async () => {
  const { code, json } = await withPrograms().doctor({ NODE_OPTIONS: "--no-addons" });
  expect([code, json.ok, statuses(json).pty]).toEqual([1, false, "fail"]);
});

test.skipIf(lacks("tmux"))("says why tmux would be used, and notices that its server has gone", async () => {
  const tmux = new Tmux();
  const { project, doctor } = withPrograms();
  symlinkSync(findProgram("tmux"), project.path("bin/tmux"));
  const { json } = await doctor(tmux.env);
  expect(json.surface).toEqual({ name: "tmux", reason: expect.stringContaining("TMUX is set") });
  expect(Object.values(statuses(json))).not.toContain("warn");
  await kill(tmux.pid);
  expect(statuses((await doctor(tmux.env)).json)["tmux server"]).toBe("warn");
});

test("lists interrupted runs and stale socket folders", async () => {
  const { project, doctor } = withPrograms();
  await project.cli(["exec", "true", "--run-id", "ended"]);
  mkdirSync(project.socketFolder("ended"), { mode: 0o700 });
  for (const id of ["live", "cut"]) await project.cli(["exec", gate("x"), "--run-id", id, "--detach"]);
  await kill((await project.status("cut")).runnerPid);
  expect((await doctor()).json.leftovers).toMatchObject([
    { kind: "interrupted-run", remedy: "paneward resume --run cut" },
    { kind: "socket-folder", remedy: "paneward gc" },
  ]);
});

test("mentions a tab that herdr has restored, and leaves it", async () => {
  const { herdr, trial } = await startHerdrTrial();
  await trial.open();
  await herdr.stop();
  await herdr.start();
  const { json } = await withPrograms().doctor(herdr.callerEnv);
  expect(json.surface.name).toBe("herdr");
  expect(json.leftovers).toMatchObject([{ kind: "herdr-tab", remedy: "herdr tab close w1:t2" }]);
  expect(await herdr.tabs()).toHaveLength(2);
});

// usage: node scripts/pin-release/main.mjs CHECKOUT
// Stores what the built release in CHECKOUT writes and prints, for test/release/ to hold later builds to.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { execa } from "execa";
import { CHECKOUT, run, scratchFolder } from "../scratch-package.mjs";
import { commandsOf, teamKeysOf } from "./interface.mjs";
import { GIT_IDENTITY, PLACE, storeProject } from "./stored.mjs";

const RUNS = ["ended", "failed", "interrupted"];
const TASKS = ["draft", "deploy", "paid", "gate"];

const release = resolve(process.argv[2]);
const cwd = join(scratchFolder(), "project");
const env = { PATH: process.env.PATH, HOME: join(cwd, ".."), ...GIT_IDENTITY };

async function paneward(...args) {
  const argv = [join(release, "dist/paneward.cjs"), ...args, "--json"];
  const { exitCode, stdout } = await execa(process.execPath, argv, {
    cwd,
    env,
    extendEnv: false,
    reject: false,
  });
  return { exitCode, json: JSON.parse(stdout.replaceAll(cwd, PLACE)) };
}

/** Plays the operator until the run has ended, or its gate is held. Then the machine seems to restart. */
async function play(runId) {
  await paneward("run", "--detach", "--run-id", runId);
  for (; ; await pause(100)) {
    const { status, approvals, questions, tasks, runnerPid, keeperPid } = (await paneward("status")).json;
    if (status !== "running") return;
    for (const { id } of questions) await paneward("answer", id, "north");
    for (const { id, key } of approvals) if (key === "deploy") await paneward("approve", id);
    if (!approvals.some(({ key }) => key === "open")) continue;
    const worker = tasks.find(({ id }) => id === "gate").attempts[0].pid;
    for (const pid of [runnerPid, keeperPid, -worker]) process.kill(pid, "SIGKILL");
    return pause(500);
  }
}

cpSync(new URL("project", import.meta.url), cwd, { recursive: true });
for (const args of [
  ["init", "--initial-branch", "main"],
  ["add", "."],
  ["commit", "--message", "Start"],
])
  run(["git", ...args], { cwd, env });
for (const runId of RUNS) await play(runId);

const asked = [
  ["validate"],
  ["status", "--run", "none"],
  ["retry", "gate", "--run", "ended"],
  ["approve", "a1", "--run", "ended"],
  ...RUNS.flatMap((runId) =>
    [["status"], ["approvals"], ["events"], ...TASKS.map((id) => ["logs", id])].map((words) => [
      ...words,
      "--run",
      runId,
    ]),
  ),
];
const replies = [];
for (const args of asked) replies.push({ args, ...(await paneward(...args)) });

const commit = run(["git", "rev-parse", "--short=7", "HEAD"], { cwd: release }).trim();
const folder = join(CHECKOUT, "fixtures/releases", commit);
const save = (name, value) => writeFileSync(join(folder, name), `${JSON.stringify(value, null, 1)}\n`);
mkdirSync(folder, { recursive: true });
save("project.json", storeProject(cwd, release));
save("replies.json", { list: (await paneward("list")).json, replies });
save("interface.json", {
  commands: commandsOf(release),
  teamKeys: teamKeysOf(release),
  exports: JSON.parse(readFileSync(join(release, "fixtures/exports.json"), "utf8")),
});

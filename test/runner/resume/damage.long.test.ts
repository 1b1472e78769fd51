import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { alive, attemptsOf, gate, kill, Project } from "../../support/project.js";
import { until } from "../../support/until.js";

const edit = (path, change) => writeFileSync(path, change(readFileSync(path, "utf8")));
const garble = (type) => (dir) =>
  edit(`${dir}/events.jsonl`, (text) => text.replace(new RegExp(`^.*"${type}".*$`, "m"), "\0\0 garbage"));

const DAMAGE = {
  "a torn last line": (dir) =>
    appendFileSync(`${dir}/events.jsonl`, '{"v":1,"ts":"2026-01-05T10:00:00.000Z","type":"worker.comp'),
  "garbage lines": (dir) =>
    edit(`${dir}/events.jsonl`, (text) =>
      text.replaceAll("\n", '\nnot json\n[1]\n{"type":"worker.completed"}\n'),
    ),
  "a missing manifest": (dir) => rmSync(`${dir}/manifest.json`),
  "a cut manifest": (dir) => edit(`${dir}/manifest.json`, (text) => text.slice(0, 200)),
  "a manifest that lies": (dir) =>
    edit(`${dir}/manifest.json`, (text) => text.replaceAll(/"(queued|active)"/g, '"failed"')),
  "a ruined run.started": garble("run.started"),
  "a ruined task.started": garble("task.started"),
  "a ruined worker.completed": garble("worker.completed"),
};

test.each(Object.keys(DAMAGE))("%s loses nothing else", async (damage) => {
  const project = new Project({
    tasks: { a: "echo a >> starts", b: { run: `echo b >> starts; ${gate("b")}`, needs: ["a"] } },
  });
  await project.run(["--detach"]).done;
  await project.event("worker.started", { taskId: "b" });
  await kill((await project.status()).runnerPid);
  DAMAGE[damage](project.runDir());
  expect((await project.status()).tasks.map(({ status }) => status)).toEqual(["succeeded", "running"]);
  project.open("b");
  expect([(await project.cli(["resume"])).code, project.read("starts")]).toEqual([0, "a\nb\n"]);
});

test.each(["nonce", "approvals", "tasks"])(
  "a stored team that has lost its %s is refused by name",
  async (key) => {
    const project = new Project({ tasks: { a: "true" } });
    await project.run().done;
    edit(`${project.runDir()}/team.json`, (text) => text.replace(`"${key}"`, '"lost"'));
    const { code, json } = await project.cli(["status", "--json"]);
    expect([code, json.error]).toMatchObject([
      3,
      { code: "damaged_run", message: expect.stringContaining(`${key} is missing`) },
    ]);
  },
);

test.each(["events.jsonl", "team.json"])(
  "a newer format in %s is refused by name, and nothing is changed",
  async (file) => {
    const project = new Project({ tasks: { a: "false" } });
    await project.run().done;
    edit(`${project.runDir()}/${file}`, (text) => text.replace(/"(v|format)":1/, '"$1":7'));
    const journal = project.read(".paneward/runs/r1/events.jsonl");
    for (const args of [["status"], ["resume"], ["retry", "a"]]) {
      expect(await project.cli(args)).toMatchObject({ code: 3, stderr: expect.stringContaining("format 7") });
    }
    expect(project.read(".paneward/runs/r1/events.jsonl")).toBe(journal);
    expect((await project.cli(["list", "--json"])).json.runs).toMatchObject([{ status: "unreadable" }]);
  },
);

test.each([
  {
    damage: "the state folder is removed",
    // Moved first, or the runner would write its last words into a folder that is half removed.
    harm: (project) => {
      renameSync(project.path(".paneward"), project.path("doomed"));
      rmSync(project.path("doomed"), { recursive: true });
    },
  },
  {
    damage: "the journal is emptied",
    harm: (project) => writeFileSync(`${project.runDir()}/events.jsonl`, ""),
  },
])("when $damage under it, a run stops with an error and repeats nothing", async ({ harm }) => {
  const project = new Project({
    tasks: {
      a: "echo a >> starts",
      b: { run: `echo b >> starts; echo $$ > up; ${gate("b")}`, needs: ["a"] },
    },
  });
  const run = project.run();
  const worker = Number(await project.written("up"));
  await project.event("worker.started", { taskId: "b" });
  const [{ keeperPid }, sockets] = [await project.status(), project.socketFolder()];
  onTestFinished(async () => {
    for (const pid of [worker, keeperPid]) await kill(pid);
    rmSync(sockets, { recursive: true, force: true });
  });
  harm(project);
  const { code, json } = await run.done;
  expect([code, json.error.code, project.read("starts"), alive(worker)]).toEqual([
    1,
    "journal_lost",
    "a\nb\n",
    true,
  ]);
});

test.each(["woken", "left alone"])(
  "a live run that is moved and %s stops loudly, refuses commands there, and keeps what finishes meanwhile",
  async (when) => {
    const project = new Project({
      tasks: { a: `echo a >> starts; ${gate("a")}`, b: { run: "true", needs: "a" } },
    });
    const run = project.run();
    await project.written("starts");
    await project.event("worker.started");
    renameSync(project.path(".paneward"), project.path("moved"));
    for (const command of ["cancel", "resume"]) {
      const { json } = await project.cli([command, "--state-dir", "moved", "--json"]);
      expect(json.error).toMatchObject({
        code: "run_moved",
        message: expect.stringContaining(project.runDir()),
      });
    }
    // The runner sees the move whenever it next wakes, and the keeper records the worker's end without it.
    if (when === "woken") appendFileSync(project.path("moved/runs/r1/events.jsonl"), "\n");
    else project.open("a");
    expect((await run.done).json.error.code).toBe("journal_lost");
    project.open("a");
    await until("the worker's end is recorded", () =>
      project.read("moved/runs/r1/events.jsonl").includes("worker.completed"),
    );
    renameSync(project.path("moved"), project.path(".paneward"));
    expect([(await project.cli(["resume"])).code, project.read("starts")]).toEqual([0, "a\n"]);
  },
);

test("a run folder of format 1 opens whole, and resumes", async () => {
  const project = new Project();
  cpSync(new URL("../../../fixtures/runs/format-1", import.meta.url), project.runDir(), { recursive: true });
  const before = await project.status();
  expect(before).toMatchObject({
    status: "interrupted",
    surface: { lockout: { cause: "degrade", counts: { pane: 1, mux: 0 } } },
  });
  expect(before.tasks.map(({ id, status }) => `${id}:${status}`)).toEqual([
    "built:succeeded",
    "broken:failed",
    "skipped:skipped",
    "moved:succeeded",
    "agent:succeeded",
    "live:waiting",
    "last:queued",
    "kid:succeeded",
  ]);
  expect((await project.cli(["logs", "broken"])).stdout).toContain("it broke");

  await project.cli(["approve", before.approvals[0].id]);
  const { json } = await project.cli(["resume", "--json"]);
  expect(attemptsOf(json)).toMatchObject({
    built: ["tmux:succeeded"],
    moved: ["tmux:lost", "headless:succeeded"],
    live: ["tmux:lost", "headless:succeeded"],
  });
  expect(json.tasks.find(({ id }) => id === "last").result).toBe("built: 42; live: from step 2");
});

/** A tiny disk of its own, where the system lets us mount one. */
function tinyDisk(project) {
  const path = project.path("disk");
  mkdirSync(path);
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=512k", "tmpfs", path]).status !== 0) return null;
  onTestFinished(() => void execFileSync("umount", ["-l", path]));
  return path;
}

test("a full disk stops new work with a clear error, and the run resumes once there is room", async ({
  skip,
}) => {
  const ids = Array.from({ length: 12 }, (_, index) => `t${index}`);
  const rest = Object.fromEntries(ids.map((id) => [id, { run: `echo ${id} >> starts`, needs: ["first"] }]));
  const project = new Project({
    tasks: { first: gate("first"), talker: `${gate("first")}; seq 20000`, ...rest },
  });
  const disk = tinyDisk(project) ?? skip("mounting a small disk needs root");
  const where = { env: { PANEWARD_STATE_DIR: disk } };
  const run = project.run([], where);
  await expect
    .poll(() => project.read("disk/runs/r1/events.jsonl").split("worker.started").length, { timeout: 60_000 })
    .toBe(3);
  expect(() => writeFileSync(`${disk}/ballast`, Buffer.alloc(1024 * 1024))).toThrow("ENOSPC");
  project.open("first");
  const { code, json } = await run.done;
  expect([code, json.error]).toMatchObject([
    1,
    { code: "disk_full", remedy: expect.stringContaining("paneward resume") },
  ]);

  rmSync(`${disk}/ballast`);
  expect((await project.cli(["resume"], where)).code).toBe(0);
  expect(project.read("starts").trim().split("\n").sort()).toEqual(ids.toSorted());
  expect((await project.cli(["logs", "talker"], where)).stdout).toBe(
    execFileSync("seq", ["20000"], { encoding: "utf8" }),
  );
});

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readlinkSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { systemTable } from "../../src/os/identity.js";
import { IS_LINUX } from "../../src/os/platform.js";
import { Spares } from "../../src/os/spares.js";
import { CLI, gate, kill, Project } from "../support/project.js";
import { until } from "../support/until.js";

/** A project whose runner and keeper can be told from those of other tests, by their TMPDIR. */
function marked() {
  const project = new Project();
  project.env.TMPDIR = project.root;
  const table = systemTable();
  const running = (name) =>
    table
      .all()
      .map(({ pid }) => pid)
      .filter((pid) => table.carries(pid, `TMPDIR=${project.root}`))
      .filter((pid) => table.argv(pid)[1]?.endsWith(`/${name}.cjs`));
  return { project, spares: () => [...running("runner"), ...running("keeper")] };
}

/** Starts `run` on a team that comes through a pipe, so that it waits with its spares until `send` writes the team. */
async function waitingForTeam() {
  const { project, spares } = marked();
  execFileSync("mkfifo", [project.path("team.pipe")]);
  const run = project.run(["team.pipe"]);
  await until("both spares are there", () => spares().length === 2);
  return { project, spares, run, send: (team) => writeFile(project.path("team.pipe"), team) };
}

test("a team that is refused leaves no spare behind", async () => {
  const { run, spares, send } = await waitingForTeam();
  await send("tasks: 7\n");
  expect((await run.done).code).toBe(3);
  await until("the spares are gone", () => spares().length === 0);
});

test("spares end by themselves when the command is killed", async () => {
  const { run, spares } = await waitingForTeam();
  run.child.kill("SIGKILL");
  await until("the spares are gone", () => spares().length === 0);
  expect((await run.done).signal).toBe("SIGKILL");
});

test("the spares become the run's runner and keeper", async () => {
  const { project, run, spares, send } = await waitingForTeam();
  const pids = spares();
  await send("tasks: {a: 'true'}\n");
  expect((await run.done).code).toBe(0);
  const pidsOf = (type) => project.events(type).map(({ data }) => data.pid);
  expect([...pidsOf("runner.started"), ...pidsOf("keeper.started")]).toEqual(pids);
});

test("a spare keeper that has died is replaced", async () => {
  const { run, spares, send } = await waitingForTeam();
  const [, keeper] = spares();
  await kill(keeper);
  await send("tasks: {a: 'true'}\n");
  expect((await run.done).json.status).toBe("succeeded");
});

test.runIf(IS_LINUX)("a spare keeper's errors go to the run's keeper.log", async () => {
  const project = new Project({ tasks: { a: gate("a") } });
  project.run();
  const { data } = await project.event("keeper.started");
  expect(readlinkSync(`/proc/${data.pid}/fd/2`)).toBe(join(project.runDir(), "keeper.log"));
});

test("a spare is handed over once", async () => {
  const spares = new Spares(dirname(CLI), process.env);
  onTestFinished(() => spares.dismiss());
  const keeper = spares.take("keeper");
  expect(spares.take("keeper")).toBeNull();
  keeper.stdin.end();
  expect(await once(keeper, "exit")).toEqual([0, null]);
});

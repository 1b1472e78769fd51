import { expect, onTestFinished, test } from "vitest";
import { Specs } from "../../src/effects/specs.js";
import { RunStore } from "../../src/journal/store.js";
import { paneward, Service } from "../jobs/support/service.js";
import { Project } from "../support/project.js";

const agents = { talker: { command: "true", resume: "echo resumed", roles: { critic: "critic" } } };
const SETTINGS = { model: "small", role: "critic", maxTurns: 3, args: ["--fast"] };
const talk = { agent: "talker", prompt: "Hello.", cwd: "sub", ...SETTINGS };
const job = { job: { provider: "svc", options: { size: 2 } }, ...talk };
const more = (followUp, keys = {}) => ({ followUp, prompt: "Go on.", ...keys });

/** A project in which open runs are started through the library, with one job service. */
function workshop() {
  const project = new Project();
  project.write("sub/keep", "");
  const service = new Service();
  const jobProviders = { svc: service.provider(), other: service.provider() };
  async function start(runId, team = {}, options = { keepOpen: true }) {
    const where = { cwd: project.dir, env: project.env, surface: "headless", jobProviders };
    const run = await paneward.startRun({ ...where, runId, team: { agents, ...team }, ...options });
    onTestFinished(() => run.leave());
    return run;
  }
  const finish = async (runId, team, options = {}) => (await start(runId, team, options)).wait();
  const specOf = (runId, id) => new Specs(new RunStore(project.runDir(runId))).of(id);
  return { project, start, finish, specOf };
}

test.each([
  { kind: "agent", first: talk, work: SETTINGS },
  { kind: "job", first: job, work: { provider: "svc", options: { size: 2 }, agent: SETTINGS } },
])("a follow-up of an added $kind is the task that a file would give", async ({ kind, first, work }) => {
  const { start, specOf } = workshop();
  const run = await start("r1", { tasks: { a: first, b: more("a") } });
  await run.add("c", first);
  await run.add("d", more("c"));
  const { work: filed, cwd } = specOf("r1", "b");
  expect(filed).toMatchObject({ kind, ...work });
  expect(specOf("r1", "d")).toMatchObject({ work: filed, cwd });
});

test.each([
  { first: { run: "true" }, second: more("a"), fault: "names a command" },
  { first: { run: "true" }, second: { run: "true", worktree: { from: "a" } }, fault: "has no worktree" },
  { first: talk, second: more("a", { job: "svc" }), fault: "which a job cannot continue" },
  { first: job, second: more("a", { job: "other" }), fault: "only its own provider" },
])("a link to an added task is refused as in a file: $fault", async ({ first, second, fault }) => {
  const run = await workshop().start("r1");
  await run.add("a", first);
  await expect(run.add("b", second)).rejects.toThrow(fault);
  expect(run.status().tasks).toHaveLength(1);
});

test.each([
  { task: more("r0/talk"), fault: 'There is no run "r0"' },
  { task: more("r1/nobody"), fault: "that run has no such task" },
  { task: more("r1/command"), fault: "left no agent's conversation" },
  { task: more("r1/job"), fault: "must name its provider" },
  { task: more("r1/job", { job: "other" }), fault: "only svc can continue" },
  { task: more("r1/talk", { job: "svc" }), fault: "left no job" },
])("a follow-up of an earlier run is refused, added or not: $fault", async ({ task, fault }) => {
  const { start, finish } = workshop();
  await finish("r1", { tasks: { talk, job, command: "true" } });
  await expect(start("r2", { tasks: { task } })).rejects.toThrow(fault);
  await expect((await start("r3")).add("task", task)).rejects.toThrow(fault);
});

test("a follow-up of an earlier run takes that task's agent, settings and folder, and hands them on", async () => {
  const { project, start, finish, specOf } = workshop();
  await finish("r1", { tasks: { talk } });
  const tasks = { filed: more("r1/talk"), next: more("filed"), own: more("r1/talk", { model: "mine" }) };
  const run = await start("r2", { defaults: { model: "big", job: "svc" }, tasks });
  await run.add("added", more("r1/talk"));
  for (const id of ["filed", "next", "added"])
    expect(specOf("r2", id)).toMatchObject({ work: SETTINGS, cwd: project.path("sub") });
  expect(specOf("r2", "own").work).toMatchObject({ ...SETTINGS, model: "mine" });
  await project.event("task.succeeded", { taskId: "added" }, { runId: "r2" });
  expect((await project.task("added", "r2")).result).toBe("resumed --fast");
});

test("the command finds the earlier run in the state folder that it is given", async () => {
  const { project, finish } = workshop();
  await finish("r1", { tasks: { talk } }, { stateDir: project.path("state") });
  project.write("team.yaml", JSON.stringify({ agents, tasks: { a: more("r1/talk") } }));
  await project.run(["--run-id", "r2", "--state-dir", "state"]).done;
  expect(new RunStore(project.path("state/runs/r2")).setup.team.tasks[0].work).toMatchObject(SETTINGS);
});

test.each([
  { agents, tiers: ["talker"] },
  { agents: {}, tiers: [] },
])("a follow-up of an earlier job takes its options and settings, and agents $tiers", async (later) => {
  const { finish, specOf } = workshop();
  await finish("r1", { tasks: { job } });
  const task = more("r1/job", { job: { provider: "svc", options: { fast: true } } });
  await finish("r2", { agents: later.agents, tasks: { task } });
  expect(specOf("r2", "task").work).toMatchObject({
    options: { size: 2, fast: true },
    agent: { ...SETTINGS, tiers: later.tiers },
  });
});

test("a follow-up of a run that is gone does not hold up the other tasks of --only", async () => {
  const team = { tasks: { a: "true", b: more("r0/talk") } };
  expect((await workshop().finish("r1", team, { only: ["a"] })).status).toBe("succeeded");
});

test("a worker's child that follows its sibling has that one's settings and folder", async () => {
  const { project, finish, specOf } = workshop();
  await finish("r1", { tasks: { lead: { run: "true", env: { A: "lead" } }, talk } });
  const store = new RunStore(project.runDir());
  const options = { env: {}, jobProviders: [] };
  new Specs(store).add("kid", more("talk"), store.state.tasks.get("lead"), options);
  expect(specOf("r1", "kid")).toMatchObject({
    work: SETTINGS,
    cwd: project.path("sub"),
    env: { A: "lead" },
  });
});

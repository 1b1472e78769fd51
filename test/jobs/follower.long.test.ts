import { expect, test } from "vitest";
import { backoffMs, pollDelayMs } from "../../src/jobs/patience.js";
import { coded, runJobs, Service } from "./support/service.js";
import { runningJob } from "./support/starts.js";

test("a job's links, notes, output and result reach status and logs", async () => {
  const { service, jobs } = await runningJob();
  const logs = async () => (await jobs.project.cli(["logs", "a"])).stdout;
  const links = { "pull request": "https://git.example/7" };
  service.set("job-1", { links, note: "Halfway", log: { offset: 0, text: "one\ntwo\n" } });
  await jobs.project.event("worker.noted", { text: "Halfway" });
  expect((await jobs.project.cli(["status"])).stdout).toMatch(/jobs.example\/job-1.*git.example\/7.*Halfway/);

  await jobs.interrupt();
  service.set("job-1", { note: "Later", log: { offset: 4, text: "two\nthree\n" } });
  await jobs.resume();
  await jobs.project.event("worker.noted", { text: "Later" });
  const output = "long ".repeat(5000);
  service.set("job-1", { state: "completed", output, log: { offset: 114, text: "end\n" } });
  expect(await jobs.ended()).toMatchObject({ result: output, attempts: [{ jobId: "job-1", links }] });
  expect(jobs.project.read(".paneward/runs/r1/tasks/a/1.result.txt")).toBe(output);
  expect(await logs()).toBe(
    "one\ntwo\nthree\n\n[paneward: 100 characters of output were not passed on]\nend\n",
  );
  expect([service.count("start"), service.count("reattach")]).toEqual([1, 1]);
});

test.each([
  { what: "throws", reply: () => Promise.reject(coded("not_now")) },
  { what: "gives an unknown state", reply: () => ({ jobId: "job-1", state: "done" }) },
  { what: "is about another job", reply: () => ({ jobId: "job-9", state: "completed" }) },
])("a status that $what is shown, and does not fail the job", async ({ reply }) => {
  let isBroken = true;
  const status = (jobId) => (isBroken ? reply() : { jobId, state: "completed" });
  const { service, jobs } = await runningJob({ status });
  await service.called("status", 2);
  expect(jobs.task()).toMatchObject({
    status: "running",
    attempts: [{ warning: expect.stringContaining("cannot be asked") }],
  });
  isBroken = false;
  service.set("job-1", { state: "completed" });
  expect(await jobs.ended()).toMatchObject({ status: "succeeded", attempts: [{ warning: null }] });
  expect(jobs.project.events("job.unreachable")).toHaveLength(2);
});

test("calls come further apart as they fail, as a job ages, and as more jobs are followed", () => {
  expect([1, 2, 3, 2000].map(backoffMs)).toEqual([200, 400, 800, 60_000]);
  expect([0, 10_000, 3_600_000].map((ageMs) => pollDelayMs(ageMs, 1))).toEqual([100, 1000, 5000]);
  expect(pollDelayMs(0, 4000)).toBe(20_000);
});

test.each([
  { state: "failed", status: "failed", starts: 2 },
  { state: "stopped", status: "failed", starts: 1 },
  { state: "blocked", status: "needs_attention", starts: 1 },
])("a job that is $state leaves its task $status after $starts starts", async ({ state, status, starts }) => {
  const changes = { status: (jobId) => ({ jobId, state, message: "Ask Ann" }) };
  changes.result = () => Promise.reject(new Error("It has no result"));
  const { service, jobs } = await runningJob(changes, { retries: 1 });
  const task = await jobs.ended();
  expect(task).toMatchObject({ status, error: { code: `job_${state}` } });
  expect(task.error.message).toContain("Ask Ann.");
  expect([service.count("start"), service.count("cancel")]).toEqual([starts, 0]);
});

test("retry stops a blocked job before it starts another", async () => {
  const { service, jobs } = await runningJob();
  service.set("job-1", { state: "blocked" });
  await jobs.ended();
  await jobs.run.retry("a");
  await jobs.resume();
  await service.called("start", 2);
  expect(service.calls.filter((name) => name !== "status")).toEqual(["start", "cancel", "start"]);
});

test("a job that its provider has lost needs attention", async () => {
  const { service, jobs } = await runningJob({}, { retries: 1 });
  service.jobs.clear();
  expect(await jobs.ended()).toMatchObject({ status: "needs_attention", error: { code: "job_gone" } });
});

test("finished jobs are never asked about again, in this runner or the next", async () => {
  const service = new Service();
  const done = Array.from({ length: 100 }, (_, index) => [`t${index}`, { prompt: "x" }]);
  const tasks = { ...Object.fromEntries(done), a: { prompt: "wait", needs: done.map(([id]) => id) } };
  const jobs = await runJobs(service.provider(), tasks);
  await jobs.project.event("job.started", { taskId: "a" });
  await jobs.interrupt();
  service.calls = [];
  service.set("job-101", { state: "completed" });
  await jobs.resume();
  expect((await jobs.ended()).status).toBe("succeeded");
  expect(service.calls).toEqual(["reattach", "result"]);
});

test.each([
  { what: "has no cancel", cancel: undefined },
  { what: "fails to cancel", cancel: () => Promise.reject(new Error("No")) },
])("a provider that $what leaves word of where a cancelled job still runs", async ({ cancel }) => {
  const where = expect.stringContaining("Job job-1 at svc (https://jobs.example/job-1) is still running");
  const { jobs } = await runningJob({ cancel });
  await jobs.run.cancel();
  expect(await jobs.ended()).toMatchObject({ status: "cancelled", error: { message: where } });
});

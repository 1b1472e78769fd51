import { expect, test } from "vitest";
import { until } from "../support/until.js";
import { forever, runJobs, Service } from "./support/service.js";
import { runningJob, slowStart, throwing } from "./support/starts.js";

test("a find that keeps failing leaves the start in doubt", async () => {
  const service = new Service();
  const provider = service.provider({
    start: throwing(new Error("Boom")),
    find: throwing(new Error("Busy")),
  });
  const { error } = await (await runJobs(provider, { a: { prompt: "x", retries: 1 } })).ended();
  expect(error).toMatchObject({ code: "dispatch_in_doubt", message: expect.stringMatching(/Boom.*Busy/) });
  expect(service.count("start")).toBe(1);
});

test("a job whose id comes after the task has timed out is recorded and stopped", async () => {
  const service = new Service();
  const held = slowStart(service);
  const a = { prompt: "wait", timeout: "3s", retries: 2 };
  const jobs = await runJobs(service.provider({ start: held.start }), { a });
  expect(await jobs.ended()).toMatchObject({
    status: "needs_attention",
    error: { code: "dispatch_in_doubt" },
  });
  held.answer();
  await until("the job is stopped", () => jobs.task().attempts[0].jobState === "stopped");
  expect(jobs.task().attempts).toMatchObject([{ jobId: "job-1" }]);
  expect(service.count("start")).toBe(1);
});

test("a start that never answers is found at the timeout, and its job stopped", async () => {
  const service = new Service();
  const start = (request) => service.create(request) && forever();
  const jobs = await runJobs(service.provider({ start }), { a: { prompt: "wait", timeout: "3s" } });
  expect(await jobs.ended()).toMatchObject({ error: { code: "timed_out" }, attempts: [{ jobId: "job-1" }] });
  expect(service.get("job-1").state).toBe("stopped");
});

test("a job that finished while no runner was there is not timed out, or started again", async () => {
  const { service, jobs } = await runningJob({ status: forever }, { timeout: "3s", retries: 1 });
  await jobs.interrupt();
  service.set("job-1", { state: "completed" });
  const dueAtMs = Date.parse(jobs.task().attempts[0].startedAt) + 3000;
  await until("the task is overdue", () => Date.now() > dueAtMs);
  await jobs.resume(service.provider());
  expect((await jobs.ended()).status).toBe("succeeded");
  expect(service.count("start")).toBe(1);
});

test("a completed job whose result cannot be had by the timeout is not started again", async () => {
  const result = () => Promise.reject(new Error("Storage is down"));
  const status = (jobId) => ({ jobId, state: "completed" });
  const { service, jobs } = await runningJob({ result, status }, { timeout: "3s", retries: 1 });
  expect(await jobs.ended()).toMatchObject({
    status: "needs_attention",
    error: { code: "job_result_missing" },
  });
  expect(service.count("start")).toBe(1);
});

test("a timeout cancels the job, also when status hangs", async () => {
  const { service, jobs } = await runningJob({ status: forever }, { timeout: "3s" });
  expect(await jobs.ended()).toMatchObject({ status: "failed", attempts: [{ outcome: "timed_out" }] });
  expect(service.get("job-1").state).toBe("stopped");
});

test.each([
  { what: "has no cancel", cancel: undefined },
  { what: "fails to cancel", cancel: () => Promise.reject(new Error("No")) },
])("a provider that $what leaves word of where a timed-out job still runs", async ({ cancel }) => {
  const where = expect.stringContaining("Job job-1 at svc (https://jobs.example/job-1) is still running");
  const { service, jobs } = await runningJob({ cancel }, { timeout: "3s", retries: 1 });
  expect(await jobs.ended()).toMatchObject({ status: "needs_attention", error: { message: where } });
  expect(service.count("start")).toBe(1);
});

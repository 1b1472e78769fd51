import { expect, test } from "vitest";
import { sha256 } from "../../src/core/digest.js";
import { kill, Project } from "../support/project.js";
import { coded, paneward, runJobs, Service } from "./support/service.js";
import { slowStart, throwing } from "./support/starts.js";

test("the request is in the journal before start is called, and holds none of the caller's variables", async () => {
  const service = new Service();
  const project = new Project(null, { env: { SECRET: "hunter2" } });
  let recorded = [];
  const start = (request) => {
    recorded = project.events("job.dispatching");
    return service.create(request);
  };
  const a = { prompt: "Pay.", env: { MODE: "fast" }, job: { provider: "svc", options: { size: 2 } } };
  await (await runJobs(service.provider({ start }), { a }, { project })).ended();

  const { request } = service.get("job-1");
  expect(request).toMatchObject({ taskId: "a", prompt: "Pay.", cwd: project.dir, options: { size: 2 } });
  expect(request.env).toEqual({ MODE: "fast" });
  expect(JSON.stringify(request)).not.toContain("hunter2");
  expect(recorded).toMatchObject([{ data: { requestId: request.requestId, promptDigest: sha256("Pay.") } }]);
});

test.each([
  { what: "a plain error", start: throwing(new Error("Boom")) },
  { what: "a reset connection", start: throwing(coded("ECONNRESET")) },
  { what: "a timeout of fetch", start: throwing(coded("UND_ERR_HEADERS_TIMEOUT")) },
  ...["in-doubt", "bridge-timeout", "timeout", "server_error", "504"].map((code) => ({
    what: `the code ${code}`,
    start: throwing(coded(code)),
  })),
  { what: "an error marked inDoubt", start: throwing(coded("over_budget", { inDoubt: true })) },
  { what: "a thrown null", start: throwing(null) },
  { what: "a reply with no id", start: () => ({ state: "running" }) },
])("$what leaves the start in doubt, and only retry sends it again", async ({ start }) => {
  const service = new Service();
  const jobs = await runJobs(service.provider({ start, find: undefined }), {
    a: { prompt: "x", retries: 2 },
  });
  expect(await jobs.ended()).toMatchObject({
    status: "needs_attention",
    error: { code: "dispatch_in_doubt" },
  });
  await jobs.resume(service.provider());
  await jobs.ended();
  expect(service.count("start")).toBe(1);

  await jobs.run.retry("a");
  await jobs.resume(service.provider());
  expect((await jobs.ended()).status).toBe("succeeded");
  expect(service.count("start")).toBe(2);
});

test("find, even after failing, recovers a job whose start threw", async () => {
  const service = new Service();
  const start = throwing(new Error("Boom"), (request) => service.create(request));
  const find = () => (service.count("find") < 3 ? Promise.reject(new Error("Busy")) : service.get("job-1"));
  const jobs = await runJobs(service.provider({ start, find }), { a: { prompt: "x" } });
  expect(await jobs.ended()).toMatchObject({ status: "succeeded", attempts: [{ jobId: "job-1" }] });
  expect(service.count("start")).toBe(1);
});

test("a follow-up with no clear answer is not sent again", async () => {
  const service = new Service();
  const provider = service.provider({ followUp: throwing(coded("bridge-timeout")), find: undefined });
  const jobs = await runJobs(provider, { a: { prompt: "x" }, b: { followUp: "a", prompt: "y", retries: 2 } });
  expect((await jobs.ended("b")).error.code).toBe("dispatch_in_doubt");
  expect(service.count("followUp")).toBe(1);
});

test.each([
  { error: new Error("Boom"), code: "job_not_started" },
  { error: coded("over_budget"), code: "over_budget" },
  { error: coded("capacity"), code: "capacity" },
  { error: coded("bad_request"), code: "bad_request" },
  { error: coded("timeout", { inDoubt: false }), code: "timeout" },
  { error: Object.assign(new Error("No"), { inDoubt: false }), code: "job_refused" },
])("a start that is known to have made no job fails as $code, after its retries", async ({ error, code }) => {
  const service = new Service();
  const jobs = await runJobs(service.provider({ start: throwing(error) }), {
    a: { prompt: "x", retries: 1 },
  });
  expect(await jobs.ended()).toMatchObject({ status: "failed", error: { code } });
  expect(service.count("start")).toBe(2);
});

test("a lack of capacity names the job that is in the way", async () => {
  const service = new Service();
  const start = throwing(coded("capacity", { blockingJobId: "job-77" }));
  const task = await (await runJobs(service.provider({ start }), { a: { prompt: "x", retries: 2 } })).ended();
  expect(task).toMatchObject({ status: "needs_attention", error: { code: "capacity" } });
  expect(task.error.message).toContain("job-77");
  expect(service.count("start")).toBe(1);
});

test("a slow start is waited for through its keeper's death, and holds up no other provider", async () => {
  const [slow, quick] = [new Service(), new Service()];
  const held = slowStart(slow);
  const tasks = { a: { prompt: "x" }, b: { prompt: "y", job: "quick" } };
  const jobs = await runJobs(slow.provider({ start: held.start }), tasks, {
    others: { quick: quick.provider() },
  });
  await jobs.project.event("task.succeeded", { taskId: "b" });
  await kill(jobs.run.status().keeperPid);
  await jobs.project.event("keeper.started", {}, { nth: 2 });
  held.answer();
  expect(await jobs.ended()).toMatchObject({ status: "succeeded", attempts: [{ jobId: "job-1" }] });
  expect(slow.calls).toEqual(["start", "status", "result"]);
});

test("a burst of requests does not keep the first ones' answers waiting", async () => {
  const service = new Service();
  const order = [];
  const start = (request) => {
    order.push("sent");
    // A slow disk.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60);
    return new Promise(setImmediate).then(() => order.push("answered") && service.create(request));
  };
  const task = { prompt: "x" };
  await (await runJobs(service.provider({ start }), { a: task, b: task, c: task, d: task })).ended();
  expect(order.indexOf("answered")).toBeLessThan(order.lastIndexOf("sent"));
});

test("a cancel during the start stops the job once its id comes", async () => {
  const service = new Service();
  const held = slowStart(service);
  const jobs = await runJobs(service.provider({ start: held.start }), { a: { prompt: "wait" } });
  await service.called("start");
  await jobs.run.cancel("a");
  await jobs.project.event("worker.cancelled");
  held.answer();
  expect(await jobs.ended()).toMatchObject({ status: "cancelled", attempts: [{ jobId: "job-1" }] });
  expect(service.get("job-1").state).toBe("stopped");
});

const SLOW_TO_LOAD = `
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
while (!existsSync(new URL("load.open", import.meta.url))) await setTimeout(20);
const handle = (jobId) => ({ jobId, state: "completed" });
const start = ({ taskId }) => appendFileSync(new URL("starts", import.meta.url), taskId) ?? handle(taskId);
export default { start, status: handle, reattach: handle, result: handle };`;

test.each([
  { by: "cancel", status: "cancelled", keys: {}, command: ["cancel", "a"] },
  { by: "timeout", status: "failed", keys: { timeout: "100ms" }, command: ["status"] },
])("a $by before dispatch means that nothing is ever sent", async ({ status, keys, command }) => {
  const tasks = { a: { job: "slow", ...keys }, b: { job: "slow" } };
  const project = new Project({ jobProviders: { slow: "./slow.mjs" }, tasks });
  project.write("slow.mjs", SLOW_TO_LOAD);
  const { done } = project.run();
  await project.event("task.started", { taskId: "a" });
  await project.cli(command);
  await project.event(`task.${status}`, { taskId: "a" });
  project.open("load");
  expect((await done).json.tasks).toMatchObject([{ status }, { status: "succeeded" }]);
  expect(project.read("starts")).toBe("b");
});

test("a follow-up goes into its parent's job, in this run or an earlier one", async () => {
  const service = new Service();
  const first = await runJobs(service.provider(), { a: { prompt: "x" }, b: { followUp: "a", prompt: "y" } });
  expect((await first.ended("b")).attempts).toMatchObject([{ jobId: "job-2", parentJobId: "job-1" }]);
  const again = { project: first.project, runId: "r2" };
  const second = await runJobs(service.provider(), { a: { followUp: "r1/b", prompt: "z" } }, again);
  expect(await second.ended()).toMatchObject({ result: "did z", attempts: [{ parentJobId: "job-2" }] });
  expect([service.count("start"), service.count("followUp")]).toEqual([1, 2]);

  const other = { project: first.project, runId: "r3", others: { other: service.provider() } };
  await expect(
    runJobs(service.provider(), { a: { followUp: "r1/b", prompt: "z", job: "other" } }, other),
  ).rejects.toMatchObject({ code: "bad_follow_up" });
});

test.each([
  { followUp: undefined, status: "failed", code: "follow_up_unsupported" },
  { followUp: throwing(coded("expired")), status: "failed", code: "expired" },
  { followUp: throwing(new Error("Boom")), status: "needs_attention", code: "dispatch_in_doubt" },
])("a follow-up that ends as $code is never a fresh start", async ({ followUp, status, code }) => {
  const service = new Service();
  const tasks = { a: { prompt: "x" }, b: { followUp: "a", prompt: "y", retries: 1 } };
  const jobs = await runJobs(service.provider({ followUp, find: undefined }), tasks);
  expect(await jobs.ended("b")).toMatchObject({ status, error: { code } });
  expect(service.count("start")).toBe(1);
});

test.each([
  { text: "export default { start() {} };", fault: "has no function status, reattach, result" },
  { text: "throw new Error('No key');", fault: "No key" },
])("a module that is no provider fails its task: $fault", async ({ text, fault }) => {
  const project = new Project({ jobProviders: { svc: "./p.mjs" }, tasks: { a: { job: "svc" }, b: "true" } });
  project.write("p.mjs", text);
  const { tasks } = (await project.run().done).json;
  expect(tasks).toMatchObject([{ error: { code: "bad_job_provider" } }, { status: "succeeded" }]);
  expect(tasks[0].error.message).toContain(fault);
});

test("a run whose provider was passed to the library is not driven without it", async () => {
  const service = new Service();
  const jobs = await runJobs(service.provider(), { a: { prompt: "wait" } });
  await service.called("status");
  await jobs.interrupt();
  expect((await jobs.project.cli(["resume", "--json"])).json.error.code).toBe("job_provider_missing");
  const detached = { cwd: jobs.project.dir, team: { tasks: { a: "true" } }, detached: true };
  await expect(
    paneward.startRun({ ...detached, jobProviders: { svc: service.provider() } }),
  ).rejects.toMatchObject({
    code: "bad_option",
  });
});

test("a request has the results of its needs, beside the prompt", async () => {
  const service = new Service();
  await (
    await runJobs(service.provider(), { a: { prompt: "this" }, b: { prompt: "that", needs: "a" } })
  ).ended();
  expect(service.get("job-2").request).toMatchObject({ prompt: "that", results: { a: "did this" } });
});

test("a start that is in doubt for its state still names its job", async () => {
  const start = () => ({ jobId: "J7", state: "pending" });
  const jobs = await runJobs(new Service().provider({ start, find: undefined }), { a: { prompt: "p" } });
  expect((await jobs.ended()).error).toMatchObject({
    code: "dispatch_in_doubt",
    message: expect.stringContaining("names job J7"),
  });
});

test.each([
  [{}, null],
  [{ approvals: { mode: "manual" } }, "manual"],
])("with %j a request's approval mode is %s, and cannot be changed once it is sent", async (team, mode) => {
  const service = new Service();
  const { run } = await runJobs(service.provider(), { a: { prompt: "wait" } }, { team });
  await service.called("start");
  expect(service.get("job-1").request.settings.approvalMode).toBe(mode);
  await expect(run.setMode("auto", "a")).rejects.toMatchObject({ code: "job_sent" });
});

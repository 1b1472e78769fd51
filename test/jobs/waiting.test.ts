import { expect, test } from "vitest";
import { runJobs, Service } from "./support/service.js";

const first = { message: "Wants approval: deploy", remedy: "svc approve 1" };
const second = { ...first, remedy: "svc approve 2" };

async function waitingJob(waiting, team = {}) {
  const service = new Service();
  const jobs = await runJobs(service.provider(), { a: { prompt: "wait" } }, { team });
  await jobs.project.event("job.started");
  service.set("job-1", { waiting });
  await jobs.project.event("job.waiting");
  return { service, jobs };
}

test("each thing that a job waits for is recorded once, through a restart", async () => {
  const { service, jobs } = await waitingJob(first);
  await jobs.interrupt();
  await jobs.resume();
  await service.called("status", service.count("status") + 2);
  service.set("job-1", { waiting: second });
  await jobs.project.event("job.waiting", second);
  service.set("job-1", { state: "completed" });
  await jobs.ended();
  expect(jobs.project.events("job.waiting").map(({ data }) => data)).toEqual([
    first,
    second,
    { message: null, remedy: null },
  ]);
});

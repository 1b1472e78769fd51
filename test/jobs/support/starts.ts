import { runJobs, Service } from "./service.js";

export function throwing(error, before = () => {}) {
  return (request) => {
    before(request);
    throw error;
  };
}

/** A start that makes its job only when `answer` is called. */
export function slowStart(service) {
  const held = {};
  held.start = (request) =>
    new Promise((resolve) => {
      held.answer = () => resolve(service.create(request));
    });
  return held;
}

export async function runningJob(changes = {}, keys = {}) {
  const service = new Service();
  const jobs = await runJobs(service.provider(changes), { a: { prompt: "wait", ...keys } });
  await jobs.project.event("job.started");
  return { service, jobs };
}

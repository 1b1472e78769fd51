import { onTestFinished } from "vitest";
import { Project } from "../../support/project.js";
import { until } from "../../support/until.js";

/** The built library: a runner finds its keeper beside itself. */
export const paneward = await import(new URL("../../../dist/index.js", import.meta.url).href);

export const coded = (code, more = {}) => Object.assign(new Error(`Refused: ${code}`), { code, ...more });

export const forever = () => new Promise(() => {});

/** A job service in memory. A job whose prompt is "wait" runs until it is told otherwise; "fail" fails. */
export class Service {
  jobs = new Map();
  /** The names of the provider's methods, as they were called. */
  calls = [];

  count(method) {
    return this.calls.filter((name) => name === method).length;
  }

  called(method, times = 1) {
    return until(`${method} has been called`, () => this.count(method) >= times);
  }

  create(request) {
    const jobId = `job-${this.jobs.size + 1}`;
    const state = { wait: "running", fail: "failed" }[request.prompt] ?? "completed";
    this.jobs.set(jobId, { jobId, state, url: `https://jobs.example/${jobId}`, request });
    return { ...this.get(jobId), state: "queued" };
  }

  get(jobId) {
    if (!this.jobs.has(jobId)) throw coded("job_gone");
    return { ...this.jobs.get(jobId) };
  }

  set(jobId, changes) {
    Object.assign(this.jobs.get(jobId), changes);
  }

  /** A provider with every method, but for those that `changes` replaces or sets to undefined. */
  provider(changes = {}) {
    const methods = {
      start: (request) => this.create(request),
      status: (jobId) => this.get(jobId),
      reattach: (jobId) => this.get(jobId),
      result: (jobId) => ({ output: `did ${this.get(jobId).request.prompt}`, ...this.get(jobId) }),
      followUp: (request) => this.get(request.parentJobId) && this.create(request),
      find: (requestId) => [...this.jobs.values()].find(({ request }) => request.requestId === requestId),
      cancel: (jobId) => this.set(jobId, { state: "stopped" }),
      ...changes,
    };
    const counted = (name, method) => (argument) => {
      this.calls.push(name);
      return method(argument);
    };
    return Object.fromEntries(
      Object.entries(methods).map(([name, method]) => [name, method && counted(name, method)]),
    );
  }
}

/** Starts a run in this process whose tasks go to `provider`, under the name `svc`. */
export async function runJobs(
  provider,
  tasks,
  { project = new Project(), runId = "r1", others = {}, team = {} } = {},
) {
  const jobProviders = { svc: provider, ...others };
  const where = { cwd: project.dir, env: project.env, surface: "headless", runId, jobProviders };
  const run = await paneward.startRun({ ...where, team: { defaults: { job: "svc" }, tasks, ...team } });
  onTestFinished(() => run.leave());
  return {
    run,
    project,
    task: (id = "a") => run.status().tasks.find((task) => task.id === id),
    ended: async (id = "a") => (await run.wait()).tasks.find((task) => task.id === id),
    resume: (next = provider) => run.resume({ jobProviders: { ...jobProviders, svc: next } }),
    async interrupt() {
      run.leave();
      await run.wait();
    },
  };
}

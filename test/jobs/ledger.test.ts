import { expect, test } from "vitest";
import { runJobs, Service } from "./support/service.js";

const JOURNAL = ".paneward/runs/r1/events.jsonl";

function garble(project, pattern) {
  const lines = project.read(JOURNAL).split("\n");
  expect(lines.some((line) => pattern.test(line))).toBe(true);
  project.write(JOURNAL, lines.map((line) => (pattern.test(line) ? line.slice(0, 60) : line)).join("\n"));
}

function replace(project, file, pattern, text) {
  expect(project.read(file)).toMatch(pattern);
  project.write(file, project.read(file).replace(pattern, text));
}

test.each([
  { what: "its request", harm: (project) => garble(project, /job\.dispatching/) },
  { what: "its id", harm: (project) => garble(project, /job\.started/) },
  { what: "both", harm: (project) => garble(project, /"job\./) },
  { what: "every line of the task", harm: (project) => garble(project, /"taskId":"a"/) },
  {
    what: "its digest",
    harm: (project) => replace(project, JOURNAL, /(?<="promptDigest":")\w+/, "0".repeat(64)),
  },
  { what: "one letter of its id", harm: (project) => replace(project, JOURNAL, /"job-1"/, '"job-2"') },
  {
    what: "its prompt",
    harm: (project) => replace(project, ".paneward/runs/r1/team.json", /"wait"/, '"pay"'),
  },
])("damage to $what fails closed", async ({ harm }) => {
  const service = new Service();
  const jobs = await runJobs(service.provider(), { a: { prompt: "wait", retries: 2 } });
  await service.called("status");
  await jobs.interrupt();
  harm(jobs.project);
  service.calls = [];
  // A provider that has forgotten the request would let it be sent again.
  await jobs.resume(service.provider({ find: () => undefined }));
  await jobs.run.wait();
  expect(await jobs.project.task("a")).toMatchObject({
    status: "needs_attention",
    error: { code: "job_record_damaged" },
  });
  expect(service.calls).toEqual([]);
});

test("a job whose outcome is damaged is not started again", async () => {
  const service = new Service();
  const jobs = await runJobs(service.provider(), { a: { prompt: "x", retries: 2 } });
  await jobs.ended();
  garble(jobs.project, /worker\.completed|task\.succeeded|run\.finished/);
  await jobs.resume();
  await jobs.run.wait();
  expect(jobs.project.events("task.needs_attention")).toMatchObject([
    { data: { error: { code: "job_record_damaged", message: expect.stringContaining("job-1") } } },
  ]);
  expect(service.count("start")).toBe(1);
});

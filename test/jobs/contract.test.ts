import { expect, test } from "vitest";
import { jobContract } from "../../src/testing/job-contract.js";
import { coded, Service } from "./support/service.js";

function casesFor(changesOf = () => ({})) {
  const service = new Service();
  const start = (request) =>
    request.prompt === "refuse" ? Promise.reject(coded("no")) : service.create(request);
  return jobContract({
    create: () => service.provider({ start, ...changesOf(service) }),
    completes: { prompt: "x", output: "did x" },
    fails: { prompt: "fail" },
    endless: { prompt: "wait" },
    refused: { prompt: "refuse" },
    patienceMs: 0,
  });
}

test.each(casesFor())("a sound provider $name", ({ run }) => expect(run()).resolves.toBeUndefined());

test.each([
  { fault: "forgets its requests", broken: /^find/, changes: () => ({ find: () => undefined }) },
  { fault: "does not stop a job", broken: /^cancel/, changes: () => ({ cancel: () => {} }) },
  {
    fault: "starts afresh for a lost parent",
    broken: /^followUp/,
    changes: (service) => ({ followUp: (request) => service.create(request) }),
  },
  {
    fault: "makes up jobs",
    broken: /^throws when/,
    changes: () => ({ reattach: (jobId) => ({ jobId, state: "completed" }) }),
  },
])("a provider that $fault fails that case alone", async ({ broken, changes }) => {
  const failed = [];
  for (const { name, run } of casesFor(changes)) await run().catch(() => failed.push(name));
  expect(failed).toEqual([expect.stringMatching(broken)]);
});

import { appendFileSync, renameSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { probeCompletion } from "../../src/api/probe.js";
import { anyBytes } from "../support/pieces.js";
import { ATTEMPT, lineOf, record, scratchJournal } from "./scratch-journal.js";

const completed = (exitCode, overrides) => lineOf(record("worker.completed", { exitCode }, overrides));
const noted = (text) => lineOf(record("worker.noted", { text }));
const NOT_COMPLETED = { completed: false };
const exitedWith = (exitCode) => ({ completed: true, exitCode, signal: null });

/** A probe with a window that no test waits out. It has had its first look when this resolves. */
async function probing(content, options = {}) {
  const journal = scratchJournal();
  if (content !== null) writeFileSync(journal, content);
  const result = probeCompletion({ journal, ...ATTEMPT, windowMs: 3_600_000, ...options });
  await new Promise(setImmediate);
  return { journal, result };
}

const probeOnce = async (content, options) => (await probing(content, { windowMs: 0, ...options })).result;

test("a completion that is already there is found, with its exit code", async () => {
  expect(await (await probing(noted("a") + completed(7))).result).toEqual(exitedWith(7));
});

test("a missing file is no completion", async () => {
  expect(await probeOnce(null)).toEqual(NOT_COMPLETED);
});

test("a file that appears inside the window is read", async () => {
  const { journal, result } = await probing(null);
  writeFileSync(journal, completed(0));
  expect(await result).toEqual(exitedWith(0));
});

test("nothing before the given offset is read", async () => {
  const old = completed(1);
  expect(await probeOnce(old, { fromOffset: old.length })).toEqual(NOT_COMPLETED);
  expect(await probeOnce(old + completed(2), { fromOffset: old.length })).toEqual(exitedWith(2));
});

test("a torn completion does not count until it is whole", async () => {
  const torn = completed(0).slice(0, -3);
  expect(await probeOnce(torn)).toEqual(NOT_COMPLETED);
  const { journal, result } = await probing(torn);
  appendFileSync(journal, completed(0).slice(-3));
  expect(await result).toEqual(exitedWith(0));
});

test("a task id whose character is split between two reads is recognised", async () => {
  const bytes = Buffer.from(completed(0, { taskId: "größe" }));
  const inside = bytes.indexOf(0xc3) + 1;
  const { journal, result } = await probing(bytes.subarray(0, inside), { taskId: "größe" });
  appendFileSync(journal, bytes.subarray(inside));
  expect(await result).toEqual(exitedWith(0));
});

test("a file that is truncated inside the window is read from its start", async () => {
  const { journal, result } = await probing(noted("x".repeat(500)));
  writeFileSync(journal, completed(0));
  expect(await result).toEqual(exitedWith(0));
});

test("a file that is shorter than the given offset is read from its start", async () => {
  expect(await probeOnce(completed(0), { fromOffset: 10_000 })).toEqual(exitedWith(0));
});

test("a file that is replaced by a longer one is read from its start", async () => {
  const { journal, result } = await probing(noted("x".repeat(500)));
  writeFileSync(`${journal}.new`, completed(0) + noted("y".repeat(1000)));
  renameSync(`${journal}.new`, journal);
  expect(await result).toEqual(exitedWith(0));
});

test.each([
  { whose: "another run's", overrides: { runId: "r2" } },
  { whose: "another task's", overrides: { taskId: "build2" } },
  { whose: "an earlier attempt's", overrides: { attempt: 1 } },
  { whose: "a later attempt's", overrides: { attempt: 3 } },
])("$whose events neither complete the attempt nor close its window", async ({ overrides }) => {
  const others = completed(0, overrides) + lineOf(record("token.revoked", {}, overrides));
  expect(await probeOnce(others)).toEqual(NOT_COMPLETED);
  expect(await probeOnce(others + completed(5))).toEqual(exitedWith(5));
});

test.each([
  { what: "a note that quotes a completion", content: noted(completed(0)) },
  { what: "a completion with no exit code", content: completed(undefined) },
  { what: "a completion whose exit code is text", content: completed("0") },
])("$what does not count", async ({ content }) => {
  expect(await probeOnce(content)).toEqual(NOT_COMPLETED);
});

test.each(["token.revoked", "worker.ended"])(
  "%s closes the window, and a later completion is late",
  async (type) => {
    expect(await (await probing(lineOf(record(type)) + completed(0))).result).toEqual(NOT_COMPLETED);
  },
);

test("aborting closes the window", async () => {
  const abort = new AbortController();
  const { result } = await probing(noted("a"), { signal: abort.signal });
  abort.abort();
  expect(await result).toEqual(NOT_COMPLETED);
});

test("no garbage is taken for a completion, or hides one", async () => {
  const journal = scratchJournal();
  const probe = (...parts) => {
    writeFileSync(journal, Buffer.concat(parts));
    return probeCompletion({ journal, ...ATTEMPT, windowMs: 0 });
  };
  const property = fc.asyncProperty(anyBytes, anyBytes, async (before, after) => {
    expect(await probe(before, after)).toEqual(NOT_COMPLETED);
    expect(await probe(before, Buffer.from(completed(3)), after)).toEqual(exitedWith(3));
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a window longer than Node's longest timer stays open", async () => {
  const { journal, result } = await probing("", { windowMs: Number.POSITIVE_INFINITY });
  // Timers fire in order, so one that had overflowed to 1 ms has fired after this.
  await new Promise((resolve) => setTimeout(resolve, 1));
  await new Promise(setImmediate);
  appendFileSync(journal, completed(0));
  expect(await result).toEqual(exitedWith(0));
});

test.each([
  [{ attempt: undefined }, 'needs "attempt"'],
  [{ attempt: "1" }, 'cannot use that "attempt"'],
  [{ journal: undefined }, 'needs "journal"'],
  [{ fromOffset: -1 }, 'cannot use that "fromOffset"'],
  [{ windowMs: "2s" }, 'cannot use that "windowMs"'],
  [{ taskID: "a" }, 'Did you mean "taskId"?'],
])("%j is refused, and not taken for a worker that never completed", async (options, message) => {
  await expect(probeCompletion({ journal: scratchJournal(), ...ATTEMPT, ...options })).rejects.toMatchObject({
    code: "bad_option",
    message: expect.stringContaining(message),
  });
});

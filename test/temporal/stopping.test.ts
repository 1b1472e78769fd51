import { EventEmitter } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { stopOnSignals } from "../../src/cli/commands/serve.js";
import { holdLease } from "../../src/temporal/lease.js";

// Fake timers do not reach node:timers/promises.
vi.mock("../../src/jobs/patience.js", () => ({
  pause: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
}));

test.each([
  [["SIGHUP", "SIGTERM"], false],
  [["SIGTERM", "SIGHUP"], false],
  [["SIGHUP", "SIGTERM", "SIGTERM"], true],
  [["SIGINT", "SIGINT"], true],
])("after %j, serve takes no more tasks, and stops its own: %s", (names, stops) => {
  const signals = new EventEmitter();
  const { drain, halt } = stopOnSignals(signals);
  for (const name of names) signals.emit(name);
  expect([drain.aborted, halt.aborted]).toEqual([true, stops]);
});

test("a slow reply does not keep a machine at work past the server's own limit", async () => {
  vi.useFakeTimers();
  const done = new AbortController();
  onTestFinished(() => {
    done.abort();
    vi.useRealTimers();
  });
  // The server last hears of the machine after 10 s, and its reply takes 25 s. Then the connection is gone.
  const replies = [() => new Promise((resolve) => setTimeout(resolve, 25_000, "mark"))];
  const onLost = vi.fn();
  holdLease(
    { silenceMs: 60_000, beat() {}, lastHeard: async () => replies.pop()?.() ?? null, onLost },
    done.signal,
  );
  await vi.advanceTimersByTimeAsync(45_000);
  expect(onLost).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(20_000);
  expect(onLost).toHaveBeenCalled();
});

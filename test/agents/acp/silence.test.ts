import { expect, onTestFinished, test, vi } from "vitest";
import { Silence } from "../../../src/agents/acp/silence.js";

vi.mock("../../../src/os/clock.js", () => ({ awakeMs: () => Date.now() }));

test("an agent is given up after 20 minutes in which it owed a word", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const agent = { signal: new AbortController().signal, break: vi.fn(), lastWords: () => "" };
  const silence = new Silence(agent, {});
  for (const change of [() => silence.expect("turn"), () => silence.excuse(), () => silence.expect("turn")]) {
    change();
    vi.advanceTimersByTime(19 * 60_000);
  }
  expect(agent.break).not.toHaveBeenCalled();
  vi.advanceTimersByTime(60_000);
  expect(agent.break).toHaveBeenCalledWith(expect.stringContaining("said nothing for 1200 s"));
});

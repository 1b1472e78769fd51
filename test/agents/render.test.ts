import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createRenderer } from "../../src/agents/render.js";
import { fixture } from "../support/agents/attempt.js";

function rendered(adapter, scenario) {
  const lines = readFileSync(fixture(adapter, scenario, "stdout"), "utf8")
    .trim()
    .split("\n");
  return lines.map(createRenderer(adapter)).filter((line) => line !== null && !line.startsWith("Warning"));
}

test.each([
  ["claude", "→ Bash: echo error 429"],
  ["codex", "→ shell: /bin/bash -lc 'echo error 429'"],
  ["pi", "→ bash: echo error 429"],
])("%s's log shows the call, its output and the answer", (adapter, call) => {
  expect(rendered(adapter, "finished")).toEqual([call, "  error 429", "There is no rate limit here."]);
});

test.each(["claude", "codex", "pi"])("%s's log shows an API error", (adapter) => {
  expect(rendered(adapter, "usage-limit").at(-1)).toMatch(/limit/);
});

test.each([
  ["claude", "a warning on stderr"],
  ["claude", '{"type":"assistant","message":{"cont'],
  ["command", '{"type":"result"}'],
])("%s: %j passes through", (adapter, line) => {
  expect(createRenderer(adapter)(line)).toBe(line);
});

test("the model's control characters never reach the terminal", () => {
  const line = JSON.stringify({
    type: "assistant",
    message: { content: [{ text: "a\x1b]0;title\x07b\x1b[2J\rc" }] },
  });
  expect(createRenderer("claude")(line)).toBe("abc");
});

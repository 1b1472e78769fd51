import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { AGENTS } from "../../src/agents/registry.js";
import { createRenderer, renderParts } from "../../src/agents/render.js";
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

const recorded = (adapter, entry) => renderParts(AGENTS[adapter].showRecord(entry), AGENTS[adapter].tools);

test.each([
  ["claude", "→ Bash: echo error 429"],
  ["codex", "→ shell: echo error 429"],
  ["pi", "→ bash: echo error 429"],
])("%s's record shows the prompt, the call, its output and the answer", (adapter, call) => {
  const lines = readFileSync(fixture(adapter, "finished", "record"), "utf8")
    .trim()
    .split("\n");
  expect(lines.flatMap((line) => recorded(adapter, JSON.parse(line)) ?? [])).toEqual([
    "> THE-PROMPT",
    call,
    "  error 429",
    "There is no rate limit here.",
  ]);
});

const fromUser = (content, more = {}) => ({ type: "user", message: { content }, ...more });
const item = (payload) => ({ type: "response_item", payload });

test.each([
  ["claude", fromUser("One.\n\n  Two.\x1b[2J"), "> One.\n>\n>   Two."],
  [
    "claude",
    fromUser("<command-name>/model</command-name>\n<command-args>opus</command-args>"),
    "> /model opus",
  ],
  [
    "claude",
    fromUser([{ type: "text", text: "[Request interrupted by user]" }]),
    "[The turn was interrupted.]",
  ],
  ["claude", fromUser("A reminder.", { isMeta: true }), null],
  ["claude", fromUser("For a subagent.", { isSidechain: true }), null],
  ["claude", { type: "api-request-blob", message: { role: "user", content: [{ text: "Sent." }] } }, null],
  ["codex", item({ type: "message", role: "user", content: [{ text: "<environment_context>" }] }), null],
  [
    "codex",
    item({
      type: "custom_tool_call",
      name: "apply_patch",
      input: "*** Begin Patch\n*** Add File: a.txt\n+x",
    }),
    "→ apply_patch: a.txt",
  ],
  [
    "codex",
    item({ type: "function_call", namespace: "mcp__paneward", name: "note", arguments: '{"text":"x"}' }),
    '→ paneward.note: {"text":"x"}',
  ],
  ["pi", { type: "message", message: { role: "system", content: "You are pi." } }, null],
])("in %s's record, %j reads as %j", (adapter, entry, text) => {
  expect(recorded(adapter, entry)).toBe(text);
});

import { expect, test } from "vitest";
import { claudeMeter } from "../../src/agents/claude/usage.js";
import { codexMeter } from "../../src/agents/codex/usage.js";
import { piMeter } from "../../src/agents/pi/records.js";

const usage = { input_tokens: 1e308, output_tokens: -7, input: 1e308, output: -7 };

test.each([
  ["claude", claudeMeter, { type: "assistant", message: { usage } }],
  ["codex", codexMeter, { type: "token_usage_record", payload: { usage } }],
  ["pi", piMeter, { type: "message", message: { role: "assistant", usage } }],
])("a count of %s's that is below zero or too large to add up counts as none", (_, createMeter, entry) => {
  const meter = createMeter();
  meter.read(entry);
  expect(meter.calls()).toMatchObject([{ input: 0, output: 0 }]);
});

import { expect, test } from "vitest";
import { createPriceList } from "../../../src/agents/prices/list.js";
import { callOfModel } from "../../../src/agents/prices/model-call.js";
import { Pricing } from "../../../src/agents/prices/pricing.js";

const list = createPriceList();
const call = (model, more = {}) => ({ ...callOfModel(model), input: 1000, output: 1000, ...more });

test("each kind of token has its own price", () => {
  // Anthropic's prices for a million: 3 in, 15 out, 0.30 read, 3.75 written for five minutes and 6 for an hour.
  const cached = call("claude-sonnet-4-5", { cacheRead: 10_000, cacheWrite: 3000, cacheWriteLong: 1000 });
  expect(list(cached)).toBeCloseTo(0.003 + 0.015 + 0.003 + 0.0075 + 0.006, 9);
  const prices = { own: { input: 2, output: 10, cacheRead: 1 } };
  expect(new Pricing(prices).total([{ ...cached, model: "own" }], null).costUsd).toBeCloseTo(0.028, 9);
});

test.each([
  ["us.anthropic.claude-sonnet-4-20250514-v1:0", "claude-sonnet-4-0"],
  ["openai/gpt-5", "gpt-5"],
  ["claude-haiku-4-99", "claude-haiku-4-5"],
  ["gpt-5.99-luna", "gpt-5.6-luna"],
])("%s is priced as %s", (model, listed) => {
  expect(list(call(model))).toBeGreaterThan(0);
  expect(list(call(model))).toBe(list(call(listed)));
});

test.each(["scripted-model", "m", "llama-99", "claude-novel-9", "", "constructor"])(
  "%j has no price",
  (model) => {
    expect(new Pricing({}, list).total([call(model)], null)).toMatchObject({
      costUsd: null,
      unpriced: [model],
    });
  },
);

test("the team's price comes before the agent's own figure, which comes before the list", () => {
  const team = new Pricing({ "gpt-5": { input: 1000, output: 0 } }, list);
  const plain = new Pricing({}, list);
  for (const [calls, reported] of [
    [[call("gpt-5", { costUsd: 7 })], null],
    [[call("gpt-5")], 7],
  ]) {
    expect(team.total(calls, reported)).toMatchObject({ costUsd: 1, estimated: true });
    expect(plain.total(calls, reported)).toEqual({
      inputTokens: 1000,
      outputTokens: 1000,
      cachedTokens: 0,
      costUsd: 7,
    });
  }
});

import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { classifyError, classifyOutput, withHeaders } from "../../src/agents/classify.js";
import { blankReading } from "../../src/agents/follow.js";
import { Pricing } from "../../src/agents/prices/pricing.js";
import { AGENTS } from "../../src/agents/registry.js";
import { createRenderer, renderParts } from "../../src/agents/render.js";
import { among, asJson, awkward, pathsIn, SEEDED, withPart } from "./support.js";

function textsIn(path) {
  const folder = new URL(`../../${path}/`, import.meta.url);
  return readdirSync(folder).map((name) => readFileSync(new URL(name, folder), "utf8"));
}

/** The agent's recorded lines, changed with the very field names and values that its adapter looks for. */
function streamsOf(agent) {
  const recorded = textsIn(`fixtures/agents/${agent}`).flatMap((text) =>
    text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  );
  const word = fc.constantFrom(
    ...new Set(
      textsIn(`src/agents/${agent}`).flatMap((source) => source.match(/(?<=")[a-z][\w.-]*(?=")/gi) ?? []),
    ),
  );
  const change = fc.tuple(fc.oneof(fc.nat(), word), fc.oneof(awkward, word));
  const apply = (entry, [where, part]) =>
    withPart(entry, typeof where === "string" ? where.split(".") : among(pathsIn(entry), where), part);
  const entry = fc
    .tuple(fc.constantFrom(...recorded), fc.array(change, { maxLength: 5 }))
    .map(([line, changes]) => asJson(changes.reduce(apply, line)));
  return fc.array(entry, { minLength: 1 });
}

/** A time that `Date` cannot hold is lost in the journal, or breaks whatever prints it. */
const expectRealTime = ({ retryAtMs }) => expect(new Date(retryAtMs ?? 0).getTime()).not.toBeNaN();

describe.each(["claude", "codex", "pi"])("whatever %s writes", (agent) => {
  const streams = streamsOf(agent);

  test("its log can be shown, and holds nothing that a terminal would obey", () => {
    const { showRecord, tools } = AGENTS[agent];
    const render = createRenderer(agent);
    const property = fc.property(streams, (entries) => {
      const shown = entries.flatMap((entry) => [
        render(JSON.stringify(entry)),
        renderParts(showRecord(entry), tools),
      ]);
      expect(shown.join("")).not.toMatch(/(?![\n\t])\p{Cc}/u);
    });
    fc.assert(property, SEEDED);
  });

  test("its answer is text, its error has a real time, and what it used is a true count", async () => {
    const adapter = (await AGENTS[agent].loadAdapter()).createAdapter();
    const property = fc.property(streams, (entries) => {
      const [reading, meter] = [blankReading(), adapter.meter()];
      const read = adapter.reader(reading);
      for (const entry of entries) for (const take of [read, meter.read]) take(entry);
      expect(reading.finalText ?? "").toBeTypeOf("string");
      if (reading.error) expectRealTime(classifyError(reading.error, {}, 0));
      const used = new Pricing().total(meter.calls(), meter.costUsd?.() ?? null) ?? {};
      for (const amount of [used.inputTokens, used.outputTokens, used.cachedTokens, used.costUsd])
        expect(amount ?? 0).toSatisfy((count) => Number.isFinite(count) && count >= 0);
    });
    fc.assert(property, SEEDED);
  });
});

test("whatever wait an error names, in words or in a header, is a real time or none", () => {
  const amount = fc.oneof(fc.bigInt().map(String), fc.constant("9".repeat(400)), fc.string());
  const property = fc.property(amount, fc.constantFrom("", "s", " days"), (text, unit) => {
    const message = `429 Too Many Requests. Try again in ${text}${unit}`;
    const limit = {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": text,
    };
    expectRealTime(classifyOutput("It failed", message, {}, 0));
    for (const headers of [{}, { "retry-after": text }, limit])
      expectRealTime(classifyError(withHeaders({ message }, headers, 0), {}, 0));
  });
  fc.assert(property, SEEDED);
});

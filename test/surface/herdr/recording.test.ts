import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { RESULTS } from "../../../src/surface/herdr/replies.js";
import { Player } from "../../support/herdr/player.mjs";
import { PrivateHerdr, STAND_IN } from "../../support/herdr/server.mjs";

const steps = readFileSync(new URL("../../../fixtures/herdr/recording.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .filter((step) => !step.note);

// The stand-in may leave out any field but these, which the provider or the tests read of a pane.
const NEEDED = [
  "label",
  "agent",
  "agent_status",
  "reason",
  "changed",
  "zoomed",
  "pane_id",
  "shell_pid",
  "argv",
];

/** The recorded value without the fields that the stand-in leaves out, and without errors' wording. */
function comparable(recorded, given) {
  if (Array.isArray(recorded)) return recorded.map((item, index) => comparable(item, given?.[index]));
  if (!recorded || typeof recorded !== "object" || !given) return recorded;
  const isSummary = "pane_count" in recorded;
  const keys = Object.keys(recorded).filter((key) => key in given || (NEEDED.includes(key) && !isSummary));
  return Object.fromEntries(
    keys.map((key) => [key, key === "message" ? expect.any(String) : comparable(recorded[key], given[key])]),
  );
}

test("the stand-in answers as the real herdr did", async () => {
  const server = new PrivateHerdr(STAND_IN);
  onTestFinished(() => server.destroy());
  const player = new Player(await server.start());
  for (const { reply, ...step } of steps) {
    const given = await player.play(step);
    expect.soft(given, JSON.stringify(step)).toEqual(comparable(reply, given));
  }
});

test.each(Object.keys(RESULTS))("the provider accepts the real herdr's results of %s", (method) => {
  const results = steps.filter(({ send, reply }) => send?.method === method && reply.result);
  expect(results.length).toBeGreaterThan(0);
  for (const { reply } of results) expect(RESULTS[method].safeParse(reply.result).error).toBeUndefined();
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { createEventParser } from "../../src/core/events/index.js";
import { applyEvent } from "../../src/core/fold/index.js";
import { initialState } from "../../src/core/initial-state.js";
import { runStatus } from "../../src/core/report/status.js";
import { recordOn } from "../../src/journal/tail.js";
import { among, awkward, pathsIn, SEEDED, simulatedRuns, withPart } from "./support.js";

// test/journal/tail.test.ts cuts a journal's bytes. These tests damage what its records say.

const RUNS = simulatedRuns(40);
const parsers = new Map(RUNS.map(({ setup }) => [setup.runId, createEventParser(setup.runId)]));

function statusAfter(setup, lines) {
  const state = initialState(setup, "/run");
  for (const line of lines) {
    const record = recordOn(line);
    const event = record && parsers.get(setup.runId)(record);
    if (event) applyEvent(state, event);
  }
  const facts = { nowMs: 0, name: null, runDir: "/run", startedAt: "", runnerPid: 1, keeperAlive: true };
  return runStatus(state, { ...facts, read: () => "" });
}

const damage = fc.oneof(
  { weight: 6, arbitrary: fc.record({ kind: fc.constant("changed"), place: fc.nat(), part: awkward }) },
  fc.record({ kind: fc.constantFrom("lost", "repeated", "torn"), place: fc.nat() }),
);

/** The lines that stand in place of the event's own. */
function damaged(event, { kind, place, part }) {
  const line = JSON.stringify(event);
  if (kind === "changed") return [JSON.stringify(withPart(event, among(pathsIn(event), place), part))];
  return { lost: [], repeated: [line, line], torn: [line.slice(0, place % line.length)] }[kind];
}

test("with any record changed, lost, repeated or torn, a run still has a status for each of its tasks", () => {
  const later = fc.oneof(fc.nat(3), fc.nat());
  const property = fc.property(fc.nat(), fc.nat(), fc.nat(), damage, later, (run, type, place, how, more) => {
    const { setup, events } = among(RUNS, run);
    // The type is drawn first, so that rare events are damaged as often as common ones.
    const wanted = among([...new Set(events.map((event) => event.type))], type);
    const victim = among(
      events.filter((event) => event.type === wanted),
      place,
    );
    const lines = events
      .slice(0, events.indexOf(victim) + 1 + more)
      .flatMap((event) => (event === victim ? damaged(event, how) : JSON.stringify(event)));
    const { tasks, groups } = statusAfter(setup, lines);
    expect([...tasks, ...groups].map(({ id }) => id)).toEqual(
      expect.arrayContaining(setup.team.tasks.map(({ id }) => id)),
    );
  });
  fc.assert(property, SEEDED);
});

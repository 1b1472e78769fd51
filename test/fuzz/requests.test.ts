import fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "../../src/core/digest.js";
import { PanewardError, refusal } from "../../src/core/errors.js";
import { createEventParser } from "../../src/core/events/index.js";
import { applyEvent } from "../../src/core/fold/index.js";
import { initialState } from "../../src/core/initial-state.js";
import { answerRequest } from "../../src/core/requests/index.js";
import { createRequestParser, operatorRequests, workerRequests } from "../../src/core/requests/schema.js";
import { among, asJson, awkward, pathsIn, SEEDED, simulatedRuns, withPart } from "./support.js";

// test/wire/framing.test.ts cuts the wire's bytes. This test varies what its messages say.

const RUNS = simulatedRuns(20);
const SCHEMAS = { ...workerRequests, ...operatorRequests };
const TASK = "<a task>";
const TOKEN = "token";

/** Values that fit a schema, with the names of things that a run has. */
function fitting(schema) {
  const { type, shape, innerType, element, entries, values, options } = schema.def;
  const table = {
    object: () =>
      fc.record(Object.fromEntries(Object.entries(shape).map(([key, inner]) => [key, fitting(inner)]))),
    string: () => fc.constantFrom(TASK, TASK, "a1", "q1", "", "__proto__", "("),
    number: () => fc.constantFrom(0, 1, 2, -1, 2 ** 53 - 1),
    boolean: () => fc.boolean(),
    array: () => fc.array(fitting(element), { maxLength: 2 }),
    enum: () => fc.constantFrom(...Object.values(entries)),
    literal: () => fc.constantFrom(...values),
    union: () => fc.oneof(...options.map(fitting)),
    record: () => fc.constant({}),
  };
  return table[type]?.() ?? (innerType ? fc.option(fitting(innerType)) : awkward);
}

const message = fc.oneof(
  ...Object.entries(SCHEMAS).map(([method, schema]) =>
    fc.record({
      method: fc.constant(method),
      requestId: fc.constant("request"),
      token: fc.constant(method in workerRequests ? TOKEN : null),
      user: fc.constant("user"),
      params: fitting(schema()),
    }),
  ),
);
const changed = fc
  .tuple(message, fc.nat(), awkward)
  .map(([whole, place, part]) => withPart(whole, among(pathsIn(whole), place), part));

/** The run at some moment, in which `TOKEN` is that of every attempt. */
function stateOf({ setup, events }, moment) {
  const state = initialState(setup, "/run");
  for (const event of asJson(events.slice(0, moment % events.length)))
    applyEvent(
      state,
      event.type === "token.issued" ? withPart(event, ["data", "tokenHash"], sha256(TOKEN)) : event,
    );
  return state;
}

const parse = createRequestParser();

function planTask() {
  throw refusal("bad_task", "The team's reader has tests of its own.", "");
}

/** None for a request that is refused. */
function eventsFor(state, received) {
  try {
    return answerRequest(state, parse(received), { nowMs: 0, planTask, providerFor: () => null }).events;
  } catch (error) {
    if (error instanceof PanewardError && error.code !== "broken_invariant") return [];
    throw error;
  }
}

test("any request is refused with a reason, or leads to events that the journal's reader accepts", () => {
  const written = new Set();
  const property = fc.property(fc.oneof(message, changed), fc.nat(), fc.nat(), (sent, run, moment) => {
    const state = stateOf(among(RUNS, run), moment);
    const id = JSON.stringify(among([...state.tasks.keys()], run));
    const received = JSON.parse(JSON.stringify(sent).replaceAll(JSON.stringify(TASK), id));
    for (const draft of eventsFor(state, received)) {
      const event = createEventParser("r")(asJson({ v: 1, ts: "2026-01-01", runId: "r", ...draft }));
      expect(event, JSON.stringify(draft)).not.toBeNull();
      applyEvent(state, event);
      written.add(event.type);
    }
  });
  fc.assert(property, SEEDED);
  // Otherwise the requests were all too wrong to reach the code that answers them.
  expect(written.size).toBeGreaterThan(5);
});

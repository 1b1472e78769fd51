import { isDeepStrictEqual } from "node:util";
import { createEventParser } from "../../../src/core/events/index.js";
import { applyEvent } from "../../../src/core/fold/index.js";
import { initialState } from "../../../src/core/initial-state.js";
import { buildIndex } from "../../../src/core/task-index.js";

const parse = createEventParser("sim");

const stored = ({ index: _derived, tasks, accounts, ...facts }) =>
  JSON.parse(JSON.stringify([facts, [...tasks.values()], [...accounts]]));

function differenceOf(kept, rebuilt) {
  for (const [task, { unmet, broken }] of rebuilt.blockers) {
    const blockers = kept.blockers.get(task);
    if (blockers.unmet !== unmet || blockers.broken !== broken) return `the blockers of ${task.plan.id}`;
  }
  const differs = (a, b) => a instanceof Set && (a.size !== b.size || [...a].some((task) => !b.has(task)));
  for (const [service, clients] of rebuilt.clients)
    if (differs(clients, kept.clients.get(service))) return `the clients of ${service.plan.id}`;
  return Object.keys(rebuilt).find((name) => differs(rebuilt[name], kept[name]));
}

/** The journal is the only source of truth, and the index only saves time. */
export function replay(world) {
  const checkIndex = () => {
    const difference = differenceOf(world.state.index, buildIndex(world.state.tasks));
    world.check(!difference, "replay", `the index differs from a rebuilt one in ${difference}`);
  };
  return {
    afterEvent() {
      if (world.random.chance(0.1)) checkIndex();
    },
    atEnd() {
      checkIndex();
      const state = initialState(world.setup);
      for (const record of JSON.parse(JSON.stringify(world.journal.map(({ event }) => event)))) {
        const event = parse(record);
        world.check(event, "replay", `a reader would skip this ${record.type}`);
        applyEvent(state, event);
      }
      world.check(
        isDeepStrictEqual(stored(state), stored(world.state)),
        "replay",
        "reading the journal gives another state",
      );
    },
  };
}

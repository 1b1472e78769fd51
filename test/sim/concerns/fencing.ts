import { attemptEvent } from "../../../src/core/events/draft.js";
import { attemptAt } from "../../../src/core/select.js";
import { isRevoked } from "../../../src/core/stage.js";
import { OUTSIDE } from "../world.js";

const STALE_REQUESTS = [
  ["done", { result: "stale" }],
  ["note", { text: "stale" }],
  ["inbox", {}],
  ["ask", { text: "stale" }],
  ["hold", { key: "stale", effect: "edit", summary: "stale", input: "stale" }],
  ["end-turn", { sessionId: null, text: "stale", backgroundTasks: 0 }],
  ["cancel", { task: null }],
];

const STALE_RECORDS = [
  ["worker.completed", { exitCode: 0, result: "stale" }],
  ["worker.completed", { exitCode: 9 }],
  ["worker.noted", { text: "stale" }],
  ["agent.turn_ended", { result: "stale", backgroundTasks: 0 }],
];

/** Nothing from a revoked or older attempt changes the run. */
export function fencing(world) {
  const { random } = world;
  let before = null;
  const pictureOf = (taskId) => JSON.stringify(world.state.tasks.get(taskId));
  /** The newest are the likeliest to get through. */
  const staleTree = () => random.pick(world.trees.filter((tree) => tree.fenced).slice(-2));

  return {
    acts: {
      *note(tree) {
        yield* tree.ask("note", { text: tree.name });
      },
    },
    faults: {
      "a request with a stale token"() {
        const tree = staleTree();
        if (tree) world.spawn(OUTSIDE, tree.ask(...random.pick(STALE_REQUESTS), OUTSIDE));
        return tree;
      },
      "a late record of a stale worker"() {
        const tree = !world.diskFull && staleTree();
        if (tree) world.append([attemptEvent(tree, ...random.pick(STALE_RECORDS))], tree);
        return tree;
      },
      "a record is written twice"() {
        const last = !world.diskFull && world.journal.at(-1);
        if (last) world.append([last.event], "duplicate");
        return last;
      },
      "a keeper's record comes again, late"() {
        const facts = world.journal.filter(({ writer, event }) => writer === "keeper" && event.taskId);
        const fact =
          !world.diskFull && random.pick(facts.filter(({ event }) => event.type !== "surface.hung_up"));
        if (fact) world.append([fact.event], "duplicate");
        return fact;
      },
    },

    beforeEvent(event, writer) {
      const isStale = writer.fenced && event.taskId === writer.taskId;
      before = isStale ? pictureOf(event.taskId) : null;
      if (event.type !== "task.started" || event.attempt === 1) return;
      const revoked = isRevoked(attemptAt(world.state, { taskId: event.taskId, attempt: event.attempt - 1 }));
      world.check(revoked, "fenced", `${event.taskId} starts again while its last token is good`);
    },
    afterEvent(event, writer) {
      const tree = event.type === "token.revoked" && world.treeOf(event);
      if (tree) tree.fenced = true;
      if (before === null) return;
      const unchanged = before === pictureOf(event.taskId);
      world.check(unchanged, "fenced", `${event.type} of the revoked ${writer.name} changed its task`);
    },
    afterAnswer({ wasFenced, outcome, tree, request }) {
      if (wasFenced)
        world.check(outcome.refusal, "fenced", `${request.method} of ${tree.name} was not refused`);
    },
  };
}

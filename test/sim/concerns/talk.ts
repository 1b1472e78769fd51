import { isRevoked, verdictOf } from "../../../src/core/stage.js";
import { ask } from "../model/requests.js";
import { OUTSIDE } from "../world.js";

/** Questions and steering messages: each reaches its task, and reaches it once. */
export function talk(world) {
  const { random } = world;
  /** By a message's text and task: who was given it. */
  const readers = new Map();

  function* answerLater(taskId, id) {
    const text = `about ${id}, ${world.serial()}`;
    let refusal = null;
    do {
      yield random.pick([0, 500, 30_000]);
      ({ refusal } = yield* ask(world, { method: "answer", params: { id, text } }));
    } while (refusal === "disk_full");
    const { answer } = world.state.tasks.get(taskId).questions.find((question) => question.id === id) ?? {};
    world.check(refusal || answer === text, "decided once", `an answer to ${id} is accepted, and dropped`);
  }

  function read(text, reader) {
    world.check(
      !readers.has(text),
      "delivered once",
      `${text} goes to ${readers.get(text)} and to ${reader}`,
    );
    readers.set(text, reader);
  }

  return {
    acts: {
      *ask(tree) {
        const { reply: asked } = yield* tree.ask("ask", { text: random.pick(["Which?", "Why?"]) });
        const { reply } = asked ? yield* tree.ask("await-answer", asked) : {};
        if (reply?.answer)
          world.check(reply.answer.startsWith(`about ${asked.id},`), "delivered once", "a wrong answer");
      },
      *inbox(tree) {
        yield* tree.ask("inbox", {});
      },
    },
    faults: {
      steer() {
        const task = random.pick([...world.state.index.unfinished])?.plan.id;
        const params = { task, text: `message ${world.serial()}` };
        if (task) world.spawn(OUTSIDE, ask(world, { method: "steer", params }));
        return task;
      },
    },

    afterEvent({ type, taskId, attempt, data }, writer) {
      if (writer === "duplicate") return;
      for (let people = type === "question.asked" ? random.int(1, 2) : 0; people > 0; people--)
        world.spawn(OUTSIDE, answerLater(taskId, data.id));
      if (type !== "worker.started") return;
      const { messages, attempts } = world.state.tasks.get(taskId);
      for (const { id, text } of messages) {
        if (attempts[attempt - 1].reports.includes(id))
          read(`${text} for ${taskId}`, `the prompt of ${taskId}#${attempt}`);
      }
    },
    afterAnswer({ tree, outcome }) {
      // An attempt that is over by the time of the reply can do nothing with it, and the next one is told too.
      const over = () => world.state.tasks.get(tree.taskId).attempts[tree.attempt - 1];
      for (const text of outcome.reply?.messages ?? [])
        if (!verdictOf(over()) && !isRevoked(over())) read(`${text} for ${tree.taskId}`, tree.name);
    },
  };
}

import { expect, test } from "vitest";
import { dial, MAX_MESSAGE_BYTES, onMessages } from "../../src/wire/messages.js";
import { brokerSocket, keeperSocket } from "../../src/wire/socket-folder.js";
import { attemptsOf, gate, Project } from "../support/project.js";

const json = (value) => `${JSON.stringify(value)}\n`;
const caller = { requestId: "1", token: null, user: "test" };
/** With `keepChildren`, a keeper that took it in spite of its marker would still signal no process. */
const stop = { taskId: "next", attempt: 1, outcome: "lost", leader: null, keepChildren: true };

const FOR_BOTH = {
  "binary garbage": [Buffer.from([0xff, 0x00, 0xfe, 0x0a]), "bad_request"],
  "broken JSON": ['{"op":\n', "bad_request"],
  "a list": ["[]\n", "bad_request"],
  "an empty object": ["{}\n", "bad_request"],
  "an endless line": [Buffer.alloc(MAX_MESSAGE_BYTES + 1, "x"), "too_large"],
};

const FOR_THE_BROKER = {
  "a method that every object has": [json({ ...caller, method: "constructor", params: {} }), "bad_request"],
  "parameters of the wrong type": [json({ ...caller, method: "cancel", params: { task: 7 } }), "bad_request"],
  "no parameters": [json({ ...caller, method: "cancel" }), "bad_request"],
  "a made-up token": [json({ ...caller, token: "x", method: "done", params: {} }), "token_refused"],
};

const FOR_THE_KEEPER = {
  "an operation that every object has": [json({ op: "constructor", params: {} }), "bad_request"],
  "a hello with no environment": [json({ op: "hello", params: {} }), "bad_request"],
  "a start with no worker": [json({ op: "start", params: {} }), "bad_request"],
  "a start with half a worker": [
    json({ op: "start", params: { spec: { taskId: "next", attempt: 1 } } }),
    "bad_request",
  ],
  "a stop with no marker": [json({ op: "stop", params: stop }), "bad_request"],
  "a stop with an empty marker": [json({ op: "stop", params: { ...stop, marker: "" } }), "bad_request"],
  "a view that is to be waited for without end": [
    json({ op: "expect-view", params: { viewId: 1 } }),
    "bad_request",
  ],
  "an attach whose task is no text": [json({ op: "attach", taskId: { toString: 1 } }), "bad_request"],
  "a view whose id is no text": [json({ op: "view", viewId: { toString: 1 } }), "bad_request"],
};

async function answerTo(path, bytes) {
  const socket = await dial(path);
  const answer = await new Promise((resolve) => {
    onMessages(socket, resolve);
    socket.once("close", () => resolve({}));
    socket.write(bytes);
  });
  socket.destroy();
  return answer.error?.code ?? "no error";
}

test.each([
  { whose: "broker", socketIn: brokerSocket, cases: { ...FOR_BOTH, ...FOR_THE_BROKER } },
  { whose: "keeper", socketIn: keeperSocket, cases: { ...FOR_BOTH, ...FOR_THE_KEEPER } },
])("bad messages to the $whose get errors, and the run goes on unharmed", async ({ socketIn, cases }) => {
  const project = new Project({
    tasks: { first: `${gate("go")}; paneward note heard`, next: { run: "true", needs: ["first"] } },
  });
  const run = project.run();
  await project.event("worker.started");
  const path = socketIn(project.socketFolder());
  const silent = await dial(path);
  silent.write('{"half a message":');

  const answers = {};
  for (const [name, [bytes]] of Object.entries(cases)) answers[name] = await answerTo(path, bytes);
  expect(answers).toEqual(Object.fromEntries(Object.entries(cases).map(([name, [, code]]) => [name, code])));

  project.open("go");
  const { code, json: status } = await run.done;
  silent.destroy();
  expect(code).toBe(0);
  expect(attemptsOf(status)).toEqual({ first: ["headless:succeeded"], next: ["headless:succeeded"] });
  expect(status.tasks[0].note).toBe("heard");
  expect([project.events("runner.started").length, project.events("keeper.started").length]).toEqual([1, 1]);
});

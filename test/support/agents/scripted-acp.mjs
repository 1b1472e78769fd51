// An ACP agent with no model. Each prompt takes the next list of steps from script.json in its folder.
// It writes all that it is sent to heard.jsonl, from which a later process knows how far the script has got.

import { execSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";

const { turns, start = {} } = JSON.parse(readFileSync("script.json", "utf8"));
const sessionId = "the-session";
const waiting = new Map();
let nextId = 0;
let cancel = () => {};

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (fields) => send({ method: "session/update", params: { sessionId, update: fields } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

async function run(command, isTold = true) {
  const toolCall = { toolCallId: `call-${nextId}`, title: "Run it", kind: "execute" };
  update({ sessionUpdate: "tool_call", ...toolCall, ...(isTold && { rawInput: { command } }) });
  const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({
    kind,
    optionId: kind,
    name: kind,
  }));
  const id = nextId++;
  send({ id, method: "session/request_permission", params: { sessionId, toolCall, options } });
  const { outcome } = await new Promise((resolve) => waiting.set(id, resolve));
  if (outcome.outcome === "cancelled") return false;
  const isAllowed = outcome.optionId === "allow_once";
  const content = [
    { type: "content", content: { type: "text", text: isAllowed ? String(execSync(command)) : "" } },
  ];
  update({
    sessionUpdate: "tool_call_update",
    ...toolCall,
    status: isAllowed ? "completed" : "failed",
    content,
  });
}

async function prompt() {
  const index = readFileSync("heard.jsonl", "utf8").split('"session/prompt"').length - 2;
  for (const step of turns[index] ?? [{ say: `Reply ${index}.` }]) {
    if (step.say) say(step.say);
    if (step.run && (await run(step.run, step.isTold)) === false)
      return { result: { stopReason: "cancelled" } };
    if (step.update) update(step.update);
    if (step.print) process.stdout.write(step.print.repeat(step.times ?? 1));
    if (step.exit) process.stderr.write("It broke.\n", () => process.exit(step.exit));
    while (step.gate && !existsSync(`${step.gate}.open`)) await pause(20);
    if (step.hang || step.exit)
      return new Promise((resolve) => {
        cancel = () => resolve({ result: { stopReason: "cancelled" } });
      });
    if (step.reply) return step.reply;
  }
  return { result: { stopReason: "end_turn", usage: { inputTokens: 10, outputTokens: 1, totalTokens: 11 } } };
}

const model = {
  id: "m",
  name: "Model",
  category: "model",
  type: "select",
  currentValue: "small",
  options: [],
};
const METHODS = {
  initialize: () => ({ result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } }),
  "session/new": () => ({ result: { sessionId, configOptions: [model] } }),
  "session/load"() {
    say("An old answer.");
    return { result: { configOptions: [model] } };
  },
  "session/set_config_option": () => ({ result: { configOptions: [model] } }),
  "session/prompt": prompt,
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  appendFileSync("heard.jsonl", `${line}\n`);
  const { id, method, result } = JSON.parse(line);
  if (method === undefined) waiting.get(id)(result);
  else if (method === "session/cancel") cancel();
  else send({ id, ...(start[method] ?? (await METHODS[method]())) });
});

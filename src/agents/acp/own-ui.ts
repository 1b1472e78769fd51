// An agent's own UI runs no hooks of paneward's. What happened in it is read from the session afterwards.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { textAt } from "../json.js";
import { commandOf } from "./agent-process.js";
import type { Conversation } from "./conversation.js";
import { Breakdown } from "./failure.js";
import type { Attempt } from "./link.js";
import { Turn } from "./turn.js";

/** Why the conversation cannot go to the agent's own UI, if so. */
export function ownUiObstacle({ dialect, plan, order }: Attempt): string | null {
  if (!dialect.ownUi) return `paneward knows no UI of ${order.title}'s own.`;
  if (!plan.screens && !plan.hasBudget) return null;
  return `${order.title}'s own UI is not used, because ${plan.screens ? "deny rules" : "a budget"} could not be enforced there.`;
}

interface Exchange {
  prompt: string;
  updates: unknown[];
}

/** The session's past, as a new process of the agent tells it. That process has gone when this returns. */
async function replay(conversation: Conversation): Promise<Exchange[]> {
  const exchanges: Exchange[] = [];
  await conversation.disconnect();
  await conversation.connect((update) => {
    const last = exchanges.at(-1);
    const kind = textAt(update, "sessionUpdate") ?? "";
    const text = textAt(update, "content.text") ?? "";
    if (kind === "user_message_chunk" && last?.updates.length === 0) last.prompt += text;
    else if (kind === "user_message_chunk") exchanges.push({ prompt: text, updates: [] });
    else if (/^(agent_message|tool_call)/.test(kind)) last?.updates.push(update);
  });
  await conversation.disconnect();
  return exchanges;
}

async function runUi(attempt: Attempt, sessionId: string, isNew: boolean): Promise<void> {
  const { dialect, plan, order } = attempt;
  const { argv, env } = commandOf(
    attempt,
    (await dialect.ownUi?.setUp(attempt, sessionId, isNew)) ?? { args: [] },
  );
  // The keys are the UI's, Ctrl-C among them.
  const ignore = (): void => {};
  process.on("SIGINT", ignore);
  try {
    const [code, signal] = await once(
      spawn(argv[0] ?? "", argv.slice(1), { cwd: plan.cwd, env, stdio: "inherit" }),
      "exit",
    );
    const how = signal === null ? `exited with code ${code}` : `was ended by ${signal}`;
    if (code !== 0) throw new Breakdown(`The UI of ${order.title} ${how}.`);
  } finally {
    process.off("SIGINT", ignore);
  }
}

/** The exchanges after the last one that is on record. An agent may have dropped, joined or compacted prompts. */
export function newsIn(told: Exchange[], recorded: string[]): Exchange[] {
  for (const last of recorded.toReversed()) {
    const isIt = (prompt: string): boolean => `\n${prompt.trim()}`.endsWith(`\n${last.trim()}`);
    const places = told.flatMap(({ prompt }, index) => (isIt(prompt) ? index : []));
    const place = places[recorded.filter(isIt).length - 1] ?? places.at(-1);
    if (place !== undefined) return told.slice(place + 1);
  }
  return told;
}

/** Gives the terminal to the agent's own UI until the person leaves that, and then puts its turns on record. */
export async function visitOwnUi(
  attempt: Attempt,
  conversation: Conversation,
  onLeft: () => void,
): Promise<void> {
  const { dialect, recorder, supervisor, plan } = attempt;
  const namesNew = dialect.ownUi?.namesNew === true;
  const isHeard = conversation.sessionId !== null && conversation.history().isHeard;
  // Only the agent knows whether a session has been saved in which paneward has seen no answer.
  const isEmpty =
    !isHeard && ((namesNew && conversation.sessionId === null) || (await replay(conversation)).length === 0);
  const isNew = namesNew && isEmpty;
  await conversation.disconnect();
  await conversation.announce(isNew ? randomUUID() : (conversation.sessionId ?? ""), true);
  recorder.keep({ type: "handed" });
  await runUi(attempt, conversation.sessionId ?? "", isNew);
  onLeft();
  const news = newsIn(await replay(conversation), conversation.history().prompts);
  let answer = "";
  recorder.isQuiet = true;
  for (const { prompt, updates } of news) {
    await supervisor.prompted();
    recorder.add({ type: "prompt", text: prompt });
    const turn = new Turn(recorder, dialect, plan.cwd);
    for (const update of updates) turn.take(update);
    answer = turn.answer.trim() || answer;
  }
  recorder.flush();
  recorder.isQuiet = false;
  const next = answer === "" ? null : await conversation.answer(answer);
  // Steering messages could not reach the UI.
  if (next !== null) await conversation.work(next);
}

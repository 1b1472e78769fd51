// The worker of an agent that speaks ACP. It runs under the keeper, so it needs no runner to go on.

import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { Conversation } from "./conversation.js";
import type { Dialect, Start } from "./dialect.js";
import { apiErrorOf } from "./failure.js";
import type { Attempt } from "./link.js";
import { Mailbox } from "./mailbox.js";
import { ownUiObstacle, visitOwnUi } from "./own-ui.js";
import { type Display, Recorder } from "./recorder.js";
import { Supervisor } from "./supervisor.js";

/** What a person at the terminal can do. */
export interface Controls {
  send(text: string): void;
  interrupt(): void;
  /** Moves the conversation to the agent's own UI, once the turn is over. */
  toOwnUi(): void;
  leave(): void;
}

/** The terminal of a pane, or of `agent` and `open`. */
export interface Terminal extends Display {
  /** Starts to read the person's keys. */
  open(controls: Controls): void;
  setWorking(isWorking: boolean): void;
  /** Lets go of the keys. What comes later is still shown. */
  close(): void;
}

async function attend(
  attempt: Attempt,
  conversation: Conversation,
  terminal: Terminal,
  prompt: string | null,
): Promise<void> {
  const { mailbox, supervisor, order, env } = attempt;
  const notice = (text: string): void => terminal.show({ type: "notice", text });
  const keys = new EventEmitter();
  const obstacle = ownUiObstacle(attempt);
  const hasNoPane = order.attended && env.PANEWARD_SURFACE === "headless";
  if (hasNoPane && obstacle && attempt.dialect.ownUi) notice(obstacle);
  const wish = { next: hasNoPane && !obstacle ? "own-ui" : "stay" };
  let typing: Promise<void> = Promise.resolve();
  const takeOver = (): void => {
    typing = supervisor.typed().catch((error) => notice(apiErrorOf(error).message));
    keys.emit("key");
  };
  terminal.open({
    send(text) {
      mailbox.add(text);
      takeOver();
    },
    interrupt: () => conversation.interrupt(),
    toOwnUi() {
      if (obstacle) return notice(obstacle);
      wish.next = "own-ui";
      takeOver();
    },
    leave() {
      wish.next = "leave";
      conversation.interrupt();
      keys.emit("key");
    },
  });
  if (wish.next === "own-ui" && prompt !== null)
    notice(`${order.title}'s own UI opens when this turn is over`);
  if (wish.next === "stay" && prompt === null) await conversation.connect();
  for (
    let text = prompt;
    wish.next !== "leave";
    text = mailbox.isEmpty ? null : mailbox.take().join("\n\n")
  ) {
    terminal.setWorking(text !== null);
    await typing;
    if (text !== null) {
      // After an error the task recovers, or waits for its person.
      if ((await conversation.work(text)) === "failed" && wish.next === "own-ui") wish.next = "stay";
    } else if (wish.next === "own-ui") {
      terminal.close();
      return visitOwnUi(attempt, conversation, () => notice("Reading back the conversation"));
    } else if (mailbox.isEmpty && wish.next === "stay") await once(keys, "key");
  }
}

/** Gives whether it has ended well. How the turns went is in the record. */
export async function runClient(start: Start, dialect: Dialect, terminal: Terminal | null): Promise<boolean> {
  const { plan, attemptDir } = start;
  const recorder = new Recorder(
    attemptDir,
    terminal ?? { show: (entry) => process.stdout.write(`${JSON.stringify(entry)}\n`) },
  );
  const supervisor = new Supervisor(start);
  const attempt: Attempt = {
    ...start,
    dialect,
    recorder,
    supervisor,
    mailbox: new Mailbox(supervisor, recorder),
  };
  const conversation = new Conversation(attempt);
  // Killed outright, an agent keeps its turn. One that sees its client go may take that for a cancel.
  process.on("exit", () => conversation.abandon());
  for (const signal of ["SIGHUP", "SIGTERM"] as const) {
    process.once(signal, () => {
      conversation.abandon();
      process.removeAllListeners(signal).kill(process.pid, signal);
    });
  }
  const prompt = readFileSync(plan.promptFile, "utf8");
  try {
    if (!terminal) return (await conversation.work(prompt)) !== "failed";
    await attend(attempt, conversation, terminal, plan.silent ? null : prompt);
    return true;
  } catch (error) {
    recorder.add({ type: "error", error: apiErrorOf(error) });
    return false;
  } finally {
    terminal?.close();
    await conversation.disconnect();
  }
}

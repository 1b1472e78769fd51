import type { Bytes } from "../terminal-codes.js";
import { REPLIES } from "./queries.js";
import { WholeSequences } from "./whole-sequences.js";

const DEADLINE_MS = 1000;
/** Enough for a whole palette. */
const MOST_OPEN = 300;
/**
 * Sent after each query. Every terminal answers this, and answers in order. So if this answer comes alone, the query
 * before it will get no answer.
 */
const DEVICE_ATTRIBUTES = "\x1b[c";

interface Question {
  reply: Bytes;
  /** Null once it is overdue. */
  settle: ((reply: Bytes) => void) | null;
  timer: NodeJS.Timeout;
}

/** Sends queries to one viewer's terminal, and separates the terminal's replies from the keys in the same input. */
export class Questions {
  readonly #write: (bytes: Bytes) => void;
  readonly #onKeys: (keys: Bytes) => void;
  readonly #input = new WholeSequences();
  readonly #open: Question[] = [];

  constructor(write: (bytes: Bytes) => void, onKeys: (keys: Bytes) => void) {
    this.#write = write;
    this.#onKeys = onKeys;
  }

  /** Calls `settle` once. The reply is empty if the terminal gives none in time. */
  ask(query: Bytes, settle: (reply: Bytes) => void): void {
    if (this.#open[0]?.settle === null || this.#open.length >= MOST_OPEN) {
      settle("");
      return;
    }
    const giveUp = (): void => {
      // The question stays in the queue, so that a late reply is not mistaken for keys or for a later query's reply.
      question.settle = null;
      settle(question.reply);
      this.receive("");
    };
    const question: Question = { reply: "", settle, timer: setTimeout(giveUp, DEADLINE_MS) };
    this.#open.push(question);
    this.#write(query + DEVICE_ATTRIBUTES);
  }

  receive(input: Bytes): void {
    const keys = this.#input.push(input).replace(REPLIES, (reply) => {
      this.#take(reply);
      return "";
    });
    // An unfinished sequence may be the Escape key, which must not wait unless a reply is due.
    const rest = this.#open.at(-1)?.settle ? "" : this.#input.flush();
    if (keys || rest) this.#onKeys(keys + rest);
  }

  #take(reply: Bytes): void {
    const [question] = this.#open;
    if (!question) return;
    if (!reply.endsWith("c")) {
      question.reply += reply;
      return;
    }
    this.#open.shift();
    clearTimeout(question.timer);
    question.settle?.(question.reply);
  }
}

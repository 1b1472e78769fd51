import { type ReadableLog, readableLog } from "../../agents/readable-log.js";
import { hasOwnUi } from "../../core/attendance.js";
import type { Attempt } from "../../core/state.js";
import type { RunStore } from "../../journal/store.js";

const KEPT_ATTEMPTS = 64;

export interface ConversationEnd {
  text: string;
  /** The length of all that has been read, of which `text` is the end. */
  length: number;
}

/** The conversations of agents that draw their own UI. The last lines on such a screen are only the UI's footer. */
export class Conversations {
  readonly #store: RunStore;
  readonly #mostCharacters: number;
  readonly #followed = new Map<Attempt, ConversationEnd & { log: ReadableLog }>();

  constructor(store: RunStore, mostCharacters: number) {
    this.#store = store;
    this.#mostCharacters = mostCharacters;
  }

  /** Null where the screen says more: until the model has replied, and while the agent shows a dialog. */
  endOf(attempt: Attempt): ConversationEnd | null {
    const { agent } = attempt;
    if (!agent?.replied || agent.dialog !== null || !hasOwnUi(attempt)) return null;
    if (this.#store.setup.team.agents[agent.name]?.adapter === "command") return null;
    if (!this.#followed.has(attempt) && this.#followed.size >= KEPT_ATTEMPTS) this.#followed.clear();
    const end = this.#followed.get(attempt) ?? {
      log: readableLog(this.#store, attempt),
      text: "",
      length: 0,
    };
    this.#followed.set(attempt, end);
    const news = Buffer.concat([...end.log.read()]).toString();
    end.text = (end.text + news).slice(-this.#mostCharacters);
    end.length += news.length;
    return end.length > 0 ? end : null;
  }
}

// ACP draws no UI, so this is what a person sees of such an agent, and types into.

import type { Controls, Terminal } from "../../agents/acp/client.js";
import type { Start } from "../../agents/acp/dialect.js";
import { type Entry, showEntry } from "../../agents/acp/entries.js";
import { ACP_TOOLS } from "../../agents/acp/tools.js";
import { renderParts } from "../../agents/render.js";
import { Run } from "../../api/run.js";
import { messageOf } from "../../core/errors.js";
import { harmless, harmlessLine } from "../../core/plain-text.js";
import { pendingAsks, requireTask } from "../../core/select.js";
import type { Call, Question } from "../../core/state.js";
import { RunStore } from "../../journal/store.js";
import { changesOf } from "../../os/watch.js";
import { type Paint, painterFor } from "../render/style.js";
import { InputLine } from "./input-line.js";
import { askLines, labelFor, settle } from "./put-to-person.js";

const HELP = "Enter sends, Ctrl-C interrupts, Ctrl-D exits, /ui opens its own UI";
const TONES = { prompt: "bold", output: "dim", notice: "dim", halt: "yellow", error: "red" } as const;

export class AgentTerminal implements Terminal {
  readonly #start: Start;
  readonly #paint: Paint;
  readonly #run: Run;
  readonly #input = new InputLine();
  readonly #closed = new AbortController();
  /** The held call or question that the next line is for. */
  #ask: Call | Question | undefined;
  #isWorking = false;
  /** The lines of a paste come at once, and are one message. */
  readonly #entered: string[] = [];

  constructor(start: Start) {
    this.#start = start;
    // Whoever types here is the operator, and not the worker.
    const { PANEWARD_TOKEN: _, ...env } = start.env;
    this.#paint = painterFor(process.stdout, env);
    this.#run = new Run(env.PANEWARD_RUN_DIR ?? "", env);
  }

  open(controls: Controls): void {
    const { lines } = this.#input;
    this.#notice(`${this.#start.order.title}. ${HELP}`);
    lines.on("line", (line) => {
      this.#input.retract(line);
      if (this.#entered.push(line) === 1) setImmediate(() => this.#take(controls));
    });
    lines.on("SIGINT", () => {
      if (lines.line !== "") for (const name of ["e", "u"]) lines.write(null, { ctrl: true, name });
      else if (this.#isWorking) controls.interrupt();
      else this.#notice(HELP);
    });
    // Nothing would continue a stopped client.
    lines.on("SIGTSTP", () => {});
    lines.once("close", () => this.#closed.signal.aborted || controls.leave());
    this.#watchAsks().catch((error) => this.#notice(messageOf(error)));
  }

  #take(controls: Controls): void {
    const text = this.#entered.splice(0).join("\n").trim();
    if (this.#ask) {
      const sent = settle(this.#run, this.#ask, text);
      if (!sent) this.#notice("That decides nothing");
      sent?.catch((error) => this.#notice(messageOf(error)));
    } else if (text === "/ui") controls.toOwnUi();
    else if (text === "/exit") controls.leave();
    else if (text !== "") {
      if (this.#isWorking) this.#notice("Your message waits until the agent can read it");
      controls.send(text);
    }
  }

  async #watchAsks(): Promise<void> {
    const store = new RunStore(this.#run.dir);
    for await (const _ of changesOf(store.journal, this.#closed.signal)) {
      store.sync();
      const [ask] = pendingAsks(requireTask(store.state, this.#start.env.PANEWARD_TASK_ID ?? ""));
      if (ask?.id === this.#ask?.id) continue;
      this.#ask = ask;
      if (ask) this.#input.print(askLines(this.#run, ask, this.#paint).join("\n"));
      this.setWorking(this.#isWorking);
    }
  }

  #notice(text: string): void {
    this.#input.print(this.#paint("dim", `[${harmlessLine(text)}]`));
  }

  setWorking(isWorking: boolean): void {
    this.#isWorking = isWorking;
    this.#input.setLabel(
      this.#ask ? labelFor(this.#ask) : isWorking ? `${this.#paint("dim", "working")} > ` : "> ",
    );
  }

  stream(text: string): void {
    this.#input.write(harmless(text));
  }

  show(entry: Entry): void {
    // The text has been streamed.
    if (entry.type === "text") return void this.#input.print("");
    const text = renderParts(showEntry(entry), ACP_TOOLS);
    const tone = TONES[entry.type as keyof typeof TONES];
    if (text !== null) this.#input.print(tone ? this.#paint(tone, text) : text);
  }

  close(): void {
    this.#closed.abort();
    this.#input.lines.close();
  }
}

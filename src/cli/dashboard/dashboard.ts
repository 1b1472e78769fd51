import type { Run } from "../../api/run.js";
import { offersOf } from "../../core/dashboard/offers.js";
import { callsForAttention } from "../../core/dashboard/survey.js";
import { messageOf } from "../../core/errors.js";
import type { Environment } from "../../core/team.js";
import { watchChanges } from "../../os/watch.js";
import { Viewpoint } from "../../surface/viewpoint.js";
import { painterFor } from "../render/style.js";
import { wrap } from "../render/width.js";
import { BELL } from "../terminal.js";
import type { Desk } from "./actions.js";
import { allKeys, BINDINGS, footerFor } from "./bindings.js";
import { Board } from "./board.js";
import type { Dialog } from "./dialogs.js";
import type { Key } from "./keys.js";
import { helpPage } from "./pages.js";
import { Screen } from "./screen.js";
import { TaskList } from "./task-list.js";
import type { Line } from "./text.js";

const BETWEEN_FRAMES_MS = 100;
/** After a frame comes a rest this many times as long, so a busy run keeps nearly all of the machine. */
const REST_FACTOR = 15;
const LONGEST_REST_MS = 1000;
const MESSAGE_MS = 5000;

export interface DashboardOptions {
  env: Environment;
  /** Ctrl-C is then the signal, which cancels the run. Otherwise it only leaves. */
  ownsRun: boolean;
}

/** A run on the whole terminal, from its making until `close`. */
export class Dashboard implements Desk {
  readonly run: Run;
  readonly board: Board;
  readonly screen: Screen;
  readonly viewpoint: Viewpoint;
  /** Settles when the person leaves, and fails if the run can no longer be read. */
  readonly left: Promise<void>;
  readonly #ownsRun: boolean;
  readonly #list: TaskList;
  #dialog: Dialog | null = null;
  #message: { text: string; failed: boolean; untilMs: number } | null = null;
  #told: Set<string>;
  #closed = false;
  #stopWaiting = (): void => {};
  #leave = (): void => {};
  #fail = (_error: unknown): void => {};

  constructor(run: Run, { env, ownsRun }: DashboardOptions) {
    this.run = run;
    this.viewpoint = new Viewpoint(env);
    this.#ownsRun = ownsRun;
    this.board = new Board(run.dir, (surface, pane) => this.viewpoint.reaches(surface, pane));
    this.#list = new TaskList(this.board);
    this.#told = new Set(ownsRun ? [] : this.#callsForAttention());
    this.left = new Promise((resolve, reject) => {
      this.#leave = resolve;
      this.#fail = reject;
    });
    this.screen = new Screen(painterFor(process.stdout, env), {
      title: this.viewpoint.dashboardTitle(run.id),
      onKey: (key) => this.#onKey(key),
      redraw: () => this.#draw(),
    });
    this.#refresh();
  }

  /** A name for each thing that the bell rings for, once. A run's owner rings for its end itself. */
  #callsForAttention(): string[] {
    const { run, survey, store } = this.board;
    return [
      ...callsForAttention(store.state, run, survey),
      ...(this.#ownsRun || run.status === "running" ? [] : [run.status]),
    ];
  }

  readonly #refresh = (): void => {
    if (this.#closed) return;
    this.#stopWaiting();
    const startedAt = performance.now();
    let restMs = BETWEEN_FRAMES_MS;
    let timer: NodeJS.Timeout | undefined;
    // One change is enough to know: while it rests, this process is not woken for the others.
    const stopWatching = watchChanges(this.board.store.journal, () => {
      this.#stopWaiting();
      timer = setTimeout(this.#refresh, Math.max(1, startedAt + restMs - performance.now()));
    });
    this.#stopWaiting = () => {
      stopWatching();
      clearTimeout(timer);
    };
    try {
      this.board.refresh();
    } catch (error) {
      this.#fail(error);
    }
    const calls = this.#callsForAttention();
    if (calls.some((call) => !this.#told.has(call))) process.stdout.write(BELL);
    this.#told = new Set(calls);
    this.#draw();
    restMs = Math.min(LONGEST_REST_MS, Math.max(restMs, (performance.now() - startedAt) * REST_FACTOR));
    const { endedAt, startedAt: runStartedAt } = this.board.run;
    const toNextSecondMs = 1005 - (Math.abs(Date.now() - Date.parse(runStartedAt)) % 1000);
    if (!endedAt || this.#message) timer = setTimeout(this.#refresh, toNextSecondMs);
  };

  #footer(width: number): Line[] {
    if (this.#message && this.#message.untilMs < Date.now()) this.#message = null;
    if (this.#dialog) return [this.#dialog.footer(width)];
    if (!this.#message) return [];
    const { text, failed } = this.#message;
    return wrap(text, width, true)
      .slice(0, 3)
      .map((row) => [[row, failed ? "red" : "cyan"]]);
  }

  #draw(): void {
    const { width, height } = this.screen.size;
    try {
      const body = this.#dialog?.body?.(width, height - 1) ?? this.#list.lines(width, height - 1);
      const footer = [
        ...this.#footer(width),
        ...(this.#dialog ? [] : [footerFor(offersOf(this.board.scene(this.#list.selected)), width)]),
      ];
      const above = Array.from({ length: height - footer.length }, (_, row) => body[row] ?? []);
      this.screen.draw([...above, ...footer]);
    } catch (error) {
      this.#fail(error);
    }
  }

  #onListKey(key: Key): void {
    const { name } = key;
    const task = this.#list.selected;
    const binding = BINDINGS.find((candidate) => candidate.key === name);
    if (name === "ctrl-c" && this.#ownsRun) process.kill(process.pid, "SIGINT");
    else if (name === "ctrl-c" || name === "q") this.#leave();
    else if (name === "?") this.open(helpPage(allKeys(this.#ownsRun)));
    else if (name === "escape") this.#list.choose(null);
    else if (name === "tab")
      this.#list.chooseNextInTrouble() || this.tell("No task needs a person, and none has failed.");
    else if (binding && "actOnRun" in binding) binding.actOnRun(this);
    else if (binding && task) binding.act(this, task);
    else this.#list.move(key);
  }

  #onKey(key: Key): void {
    const dialog = this.#dialog;
    this.#message = null;
    if (key.name === "ctrl-z") this.screen.suspend();
    else if (key.name === "ctrl-l") this.screen.repaint();
    else if (!dialog) this.#onListKey(key);
    else if (key.name === "escape" || key.name === "ctrl-c") this.#dialog = null;
    // A dialog may have opened the next one.
    else if (dialog.onKey(key) && this.#dialog === dialog) this.#dialog = null;
    this.#draw();
  }

  open(dialog: Dialog): void {
    this.#dialog = dialog;
  }

  perform(work: () => Promise<string> | string): void {
    Promise.resolve()
      .then(work)
      .then(
        (sentence) => this.tell(sentence),
        (error) => this.tell(messageOf(error), true),
      );
  }

  /** Shows a sentence above the keys for a few seconds. */
  tell(text: string, failed = false): void {
    this.#message = text ? { text, failed, untilMs: Date.now() + MESSAGE_MS } : null;
    this.#refresh();
  }

  close(): void {
    this.#closed = true;
    this.#stopWaiting();
    this.screen.close();
  }
}

import type { Run } from "../../api/run.js";
import { offersOf } from "../../core/dashboard/offers.js";
import type { Scene } from "../../core/dashboard/scene.js";
import { messageOf } from "../../core/errors.js";
import type { Environment } from "../../core/team.js";
import type { Whereabouts } from "../../journal/state-folder.js";
import { watchChanges } from "../../os/watch.js";
import { Viewpoint } from "../../surface/viewpoint.js";
import { painterFor } from "../render/style.js";
import { wrap } from "../render/width.js";
import { BELL } from "../terminal.js";
import type { Desk } from "./actions.js";
import { AllBoards } from "./all-boards.js";
import { allKeys, BINDINGS, footerFor } from "./bindings.js";
import { Board } from "./board.js";
import type { Dialog } from "./dialogs.js";
import type { Key } from "./keys.js";
import { Overview } from "./overview.js";
import { helpPage } from "./pages.js";
import { Screen } from "./screen.js";
import { TaskList } from "./task-list.js";
import type { Line } from "./text.js";
import { bellsOf, type View } from "./view.js";

const BETWEEN_FRAMES_MS = 100;
/**
 * After a frame, the dashboard rests this many times as long as the frame took. That leaves a busy run nearly all of
 * the CPU.
 */
const REST_FACTOR = 15;
const LONGEST_REST_MS = 1000;
const MESSAGE_MS = 5000;

export interface DashboardOptions {
  env: Environment;
  /** If true, Ctrl-C sends SIGINT, which cancels the run. If false, Ctrl-C only leaves the dashboard. */
  ownsRun: boolean;
}

/** Shows one run, or the runs of every known project, on the whole terminal until `close`. */
export class Dashboard {
  readonly screen: Screen;
  readonly viewpoint: Viewpoint;
  /** Settles when the person leaves, and fails if the run can no longer be read. */
  readonly left: Promise<void>;
  readonly #env: Environment;
  readonly #ownsRun: boolean;
  readonly #view: View;
  #dialog: Dialog | null = null;
  #message: { text: string; failed: boolean; untilMs: number } | null = null;
  #told: Set<string>;
  #closed = false;
  #stopWaiting = (): void => {};
  #leave = (): void => {};
  #fail = (_error: unknown): void => {};

  constructor(subject: Run | Whereabouts, { env, ownsRun }: DashboardOptions) {
    this.viewpoint = new Viewpoint(env);
    this.#env = env;
    this.#ownsRun = ownsRun;
    const reaches: Scene["reaches"] = (surface, pane) => this.viewpoint.reaches(surface, pane);
    this.#view =
      "id" in subject
        ? new TaskList({ run: subject, board: new Board(subject.dir, reaches) })
        : new Overview(new AllBoards(subject, reaches));
    this.#told = new Set(ownsRun ? [] : bellsOf(this.#view, ownsRun));
    this.left = new Promise((resolve, reject) => {
      this.#leave = resolve;
      this.#fail = reject;
    });
    this.screen = new Screen(painterFor(process.stdout, env), {
      title: "id" in subject ? this.viewpoint.dashboardTitle(subject.id) : null,
      onKey: (key) => this.#onKey(key),
      redraw: () => this.#draw(),
    });
    this.#refresh();
  }

  readonly #refresh = (): void => {
    if (this.#closed) return;
    this.#stopWaiting();
    const startedAt = performance.now();
    let restMs = BETWEEN_FRAMES_MS;
    let timer: NodeJS.Timeout | undefined;
    // The first change schedules the next frame and ends the watches, so further changes do not wake this process.
    const onChange = (): void => {
      this.#stopWaiting();
      timer = setTimeout(this.#refresh, Math.max(1, startedAt + restMs - performance.now()));
    };
    const watches = this.#view.runs.map(({ board }) => watchChanges(board.store.journal, onChange));
    this.#stopWaiting = () => {
      for (const stop of watches) stop();
      clearTimeout(timer);
    };
    try {
      this.#view.refresh();
    } catch (error) {
      this.#fail(error);
    }
    const calls = bellsOf(this.#view, this.#ownsRun);
    if (calls.some((call) => !this.#told.has(call))) process.stdout.write(BELL);
    this.#told = new Set(calls);
    this.#draw();
    restMs = Math.min(LONGEST_REST_MS, Math.max(restMs, (performance.now() - startedAt) * REST_FACTOR));
    const runStartedAt = this.#view.current?.board.run.startedAt;
    const sinceStartMs = Date.now() - (runStartedAt ? Date.parse(runStartedAt) : 0);
    const toNextSecondMs = 1005 - (Math.abs(sinceStartMs) % 1000);
    if (this.#view.ticks || this.#message) timer = setTimeout(this.#refresh, toNextSecondMs);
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
      const body = this.#dialog?.body?.(width, height - 1) ?? this.#view.lines(width, height - 1);
      const scene = this.#view.current?.board.scene(this.#view.selected);
      const footer = [
        ...this.#footer(width),
        ...(this.#dialog ? [] : [footerFor(scene ? offersOf(scene) : [], width)]),
      ];
      const above = Array.from({ length: height - footer.length }, (_, row) => body[row] ?? []);
      this.screen.draw([...above, ...footer]);
    } catch (error) {
      this.#fail(error);
    }
  }

  /**
   * The desk is tied to the run that is selected at this moment, even if the selection moves while a dialog is open.
   */
  #desk(): Desk | undefined {
    const { screen, viewpoint } = this;
    const { current } = this.#view;
    const open: Desk["open"] = (dialog) => this.open(dialog);
    return (
      current && {
        ...current,
        env: this.#env,
        screen,
        viewpoint,
        open,
        perform: (work) => this.perform(work),
      }
    );
  }

  #onListKey(key: Key): void {
    const { name } = key;
    const [desk, task] = [this.#desk(), this.#view.selected];
    const binding = BINDINGS.find((candidate) => candidate.key === name);
    if (name === "ctrl-c" && this.#ownsRun) process.kill(process.pid, "SIGINT");
    else if (name === "ctrl-c" || name === "q") this.#leave();
    else if (name === "?") this.open(helpPage(allKeys(this.#ownsRun)));
    else if (name === "escape") this.#view.release();
    else if (name === "tab")
      this.#view.chooseNextInTrouble() || this.tell("No task needs a person, and none has failed.");
    else if (!binding || !desk) this.#view.move(key);
    else if ("actOnRun" in binding) binding.actOnRun(desk);
    else if (task) binding.act(desk, task);
  }

  #onKey(key: Key): void {
    const dialog = this.#dialog;
    this.#message = null;
    if (key.name === "ctrl-z") this.screen.suspend();
    else if (key.name === "ctrl-l") this.screen.repaint();
    else if (!dialog) this.#onListKey(key);
    else if (key.name === "escape" || key.name === "ctrl-c") this.#dialog = null;
    // A dialog may have opened another dialog, which must stay open.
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

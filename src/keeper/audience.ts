import { Feed } from "./feed.js";
import type { Pty } from "./pty.js";
import { RecentOutput } from "./recent-output.js";
import type { Onlookers, WorkerTerminal } from "./terminal/worker-terminal.js";
import { type Bytes, CLEAR_WITH_SCROLLBACK, holdsPress } from "./terminal-codes.js";
import type { Shown, Viewer } from "./viewer.js";

export interface AudienceHooks {
  pty(): Pty | null;
  onKeys(bytes: Buffer): void;
  onPaneLost(): void;
}

/** Everyone who is looking at one worker: its pane, and any attached terminals. */
export class Audience implements Shown {
  readonly recent = new RecentOutput();
  /** Null for a worker on pipes. */
  terminal: WorkerTerminal | null = null;
  readonly #hooks: AudienceHooks;
  readonly #feeds = new Map<Viewer, Feed>();
  /**
   * The viewers that have a size. The first sets the worker's size, and is asked the queries that only a real terminal
   * can answer.
   */
  #precedence: Viewer[] = [];
  readonly #onlookers: Onlookers = {
    show: (output) => {
      for (const feed of this.#feeds.values()) feed.show(output);
    },
    ask: (query, settle) => (this.#precedence[0] ? this.#precedence[0].ask(query, settle) : settle("")),
  };

  constructor(hooks: AudienceHooks) {
    this.#hooks = hooks;
  }

  get hasPane(): boolean {
    return [...this.#feeds.keys()].some((viewer) => viewer.isPane);
  }

  show(bytes: Buffer): void {
    this.recent.add(bytes);
    if (this.terminal) this.terminal.print(bytes.toString("latin1"), this.#onlookers);
    else if (this.#feeds.size > 0) this.#onlookers.show(bytes.toString("latin1"));
  }

  join(viewer: Viewer, asPane: boolean): void {
    viewer.shown = this;
    viewer.isPane = asPane;
    viewer.onceDrained(null);
    if (asPane) viewer.write(viewer.modes.undo() + CLEAR_WITH_SCROLLBACK);
    // A pane opens by itself, and must not take the size from a person who has attached.
    if (viewer.size) this.#rank(asPane ? [...this.#precedence, viewer] : [viewer, ...this.#precedence]);
    this.#feeds.set(viewer, new Feed(viewer, this.terminal?.screen ?? null, this.recent));
  }

  #rank(viewers: Viewer[]): void {
    this.#precedence = [...new Set(viewers)];
    const size = this.#precedence[0]?.size;
    if (size) this.terminal?.resize(size);
    for (const feed of this.#feeds.values()) feed.resized();
  }

  keys(viewer: Viewer, keys: Bytes): void {
    if (viewer.size && viewer !== this.#precedence[0]) {
      // The worker believes that it has one terminal, so only the first viewer's focus and pointer reports reach it. A
      // key press makes another viewer the first.
      if (!holdsPress(keys)) return;
      this.#rank([viewer, ...this.#precedence]);
    }
    const bytes = Buffer.from(keys, "latin1");
    this.#hooks.onKeys(bytes);
    this.#hooks.pty()?.write(bytes);
  }

  resized(viewer: Viewer): void {
    this.#rank([...this.#precedence, viewer]);
  }

  viewerLeft(viewer: Viewer): void {
    this.#feeds.get(viewer)?.stop();
    this.#feeds.delete(viewer);
    this.#hooks.pty()?.restartOutput();
    this.#rank(this.#precedence.filter((other) => other !== viewer));
    if (viewer.isPane) this.#hooks.onPaneLost();
  }

  /** The pane shows the outcome and stays; attached terminals are let go. */
  dismiss(outcome: string, succeeded: boolean): void {
    this.terminal?.file.save();
    const banner = `\r\n\x1b[1;${succeeded ? 32 : 31}m[${outcome}]\x1b[0m`;
    for (const [viewer, feed] of this.#feeds) {
      const part = (): void => {
        feed.catchUp();
        if (viewer.isPane) viewer.write(viewer.modes.undo() + banner);
        else viewer.end("");
      };
      feed.stop();
      viewer.shown = null;
      // A pane that is backed up gets its banner once it drains, so output does not pile up for a frozen pane that goes
      // from task to task.
      if (viewer.isPane && viewer.isBackedUp) viewer.onceDrained(part);
      else part();
    }
    this.#feeds.clear();
    this.#precedence = [];
  }
}

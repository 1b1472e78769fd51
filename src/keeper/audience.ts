import type { Size } from "./protocol.js";
import type { Pty } from "./pty.js";
import { RecentScreen } from "./screen.js";
import { CLEAR_SCREEN, RESET_MODES } from "./terminal-codes.js";
import type { Shown, Viewer } from "./viewer.js";

/** Long enough for a program to notice one size before it gets the next. */
const REDRAW_MS = 60;

export interface AudienceHooks {
  pty(): Pty | null;
  onKeys(bytes: Buffer): void;
  onPaneLost(): void;
}

/** Everyone who is looking at one worker: its pane, and any attached terminals. */
export class Audience implements Shown {
  readonly screen = new RecentScreen();
  readonly #hooks: AudienceHooks;
  readonly #viewers = new Set<Viewer>();
  #pane: Viewer | null = null;
  #size: Size | null = null;

  constructor(hooks: AudienceHooks) {
    this.#hooks = hooks;
  }

  get hasPane(): boolean {
    return this.#pane !== null;
  }

  show(bytes: Buffer): void {
    this.screen.add(bytes);
    for (const viewer of this.#viewers) viewer.write(bytes);
  }

  join(viewer: Viewer, asPane: boolean): void {
    viewer.shown = this;
    this.#viewers.add(viewer);
    if (asPane) {
      this.#pane = viewer;
      viewer.write(RESET_MODES + CLEAR_SCREEN);
    }
    const screen = this.replay();
    if (screen.length > 0) viewer.write(screen);
    if (viewer.size) this.#redraw(viewer.size);
  }

  /** Full-screen programs draw themselves again only when their size changes. */
  #redraw(size: Size): void {
    const pty = this.#hooks.pty();
    this.#size = size;
    if (!pty) return;
    pty.resize({ ...size, cols: size.cols + 1 });
    setTimeout(() => this.resize(this.#size ?? size), REDRAW_MS);
  }

  replay(): Buffer {
    return this.screen.replay();
  }

  keys(bytes: Buffer): void {
    this.#hooks.onKeys(bytes);
    this.#hooks.pty()?.write(bytes);
  }

  /** The terminal that last had something to say sets the size. */
  resize(size: Size): void {
    this.#size = size;
    this.#hooks.pty()?.resize(size);
  }

  viewerLeft(viewer: Viewer): void {
    this.#viewers.delete(viewer);
    this.#hooks.pty()?.restartOutput();
    if (viewer !== this.#pane) {
      if (this.#pane?.size) this.resize(this.#pane.size);
      return;
    }
    this.#pane = null;
    this.#hooks.onPaneLost();
  }

  /** The pane shows the outcome and stays; attached terminals are let go. */
  dismiss(outcome: string, succeeded: boolean): void {
    const banner = `${RESET_MODES}\r\n\x1b[1;${succeeded ? 32 : 31}m[${outcome}]\x1b[0m`;
    for (const viewer of this.#viewers)
      viewer.part(viewer === this.#pane ? banner : "", viewer !== this.#pane);
    this.#viewers.clear();
    this.#pane = null;
  }
}

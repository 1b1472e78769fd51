import type { RecentOutput } from "./recent-output.js";
import { Painter } from "./terminal/painter.js";
import type { Screen } from "./terminal/screen.js";
import { type Bytes, signalsIn } from "./terminal-codes.js";
import type { Viewer } from "./viewer.js";

/** More than this in one stretch is a flood: nobody can read it, and drawing it takes a core from the work. */
const FLOOD_BYTES = 2 * 1024 * 1024;
const STRETCH_MS = 250;
const BETWEEN_FRAMES_MS = { flood: 400, usual: 40 };

const SKIPPED = "[paneward: skipping ahead; the log has everything]\r\n";

/**
 * Sends one worker's output to one viewer. Normally the viewer gets the worker's own bytes. If those come too fast or
 * are meant for another size, the viewer gets a picture of the screen at intervals instead.
 */
export class Feed {
  readonly #viewer: Viewer;
  readonly #recent: RecentOutput;
  /** Null for a worker with no terminal. */
  readonly #painter: Painter | null;
  #isRelaying = false;
  #hasSkipped = false;
  #stretch = { untilMs: 0, bytes: 0 };
  #floodUntilMs = 0;
  /** Cancels the next picture, if one is due. */
  #cancel: (() => void) | null = null;

  constructor(viewer: Viewer, screen: Screen | null, recent: RecentOutput) {
    this.#viewer = viewer;
    this.#recent = recent;
    this.#painter = screen && new Painter(viewer, screen);
    this.#draw();
  }

  get #isFlooded(): boolean {
    return performance.now() < this.#floodUntilMs;
  }

  show(output: Bytes): void {
    const nowMs = performance.now();
    if (nowMs > this.#stretch.untilMs) this.#stretch = { untilMs: nowMs + STRETCH_MS, bytes: 0 };
    this.#stretch.bytes += output.length;
    if (this.#stretch.bytes > FLOOD_BYTES) this.#floodUntilMs = this.#stretch.untilMs + STRETCH_MS;
    const { isBackedUp } = this.#viewer;
    const mustSkip = isBackedUp || nowMs < this.#floodUntilMs;
    this.#hasSkipped ||= mustSkip;
    this.#isRelaying &&= !mustSkip && this.#painter?.isInStep !== false;
    if (this.#isRelaying) this.#viewer.write(output);
    else if (!isBackedUp && this.#painter) this.#viewer.write(signalsIn(output));
    if (!this.#isRelaying) this.#drawSoon();
  }

  /** Called when the viewer's or the worker's size has changed. */
  resized(): void {
    this.#painter?.forgetFrame();
    this.#isRelaying &&= this.#painter?.hasRightSize !== false;
    if (!this.#isRelaying) this.#drawSoon();
  }

  #drawSoon(): void {
    if (this.#cancel) return;
    const timer = setTimeout(() => this.#draw(), BETWEEN_FRAMES_MS[this.#isFlooded ? "flood" : "usual"]);
    this.#cancel = () => clearTimeout(timer);
  }

  #draw(): void {
    const [viewer, painter] = [this.#viewer, this.#painter];
    this.#cancel = null;
    if (viewer.isBackedUp) {
      this.#cancel = viewer.onceDrained(() => this.#draw());
    } else if (painter && viewer.size && (this.#isFlooded || !painter.hasRightSize)) {
      painter.paintFrame();
      if (this.#isFlooded) this.#drawSoon();
    } else {
      this.catchUp();
    }
  }

  /** Gives the viewer all that it lacks, however far behind it is. */
  catchUp(): void {
    if (this.#isRelaying) return;
    const notice = this.#hasSkipped ? `\r\n${SKIPPED}` : "";
    if (this.#painter) this.#painter.paint(notice);
    else this.#viewer.write((notice && `\x18\x1b[0m${notice}`) + this.#recent.replay());
    this.#isRelaying = true;
    this.#hasSkipped = false;
  }

  stop(): void {
    this.#cancel?.();
    this.#cancel = null;
  }
}

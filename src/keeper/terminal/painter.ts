import { type Bytes, CLEAR_IN_PLACE, CLEAR_WITH_SCROLLBACK } from "../terminal-codes.js";
import type { Viewer } from "../viewer.js";
import type { Emulator } from "./emulator.js";
import type { Screen } from "./screen.js";

const [HOLD_FRAME, SHOW_FRAME] = ["\x1b[?2026h", "\x1b[?2026l"];

const encoded = (text: string): Bytes => Buffer.from(text).toString("latin1");

/**
 * Draws a worker's screen on one viewer. A pane belongs to the worker alone, and is wiped first. An attached terminal
 * holds a person's own text, which stays in sight until the worker needs those rows.
 */
export class Painter {
  readonly #viewer: Viewer;
  readonly #screen: Screen;
  /**
   * How much of the worker's screen the viewer's normal screen shows: `nothing`, its `lines` below other text, or
   * everything `in-place`.
   */
  #normal: "nothing" | "lines" | "in-place" = "nothing";
  /** The normal screen is out of date, and is painted once the worker comes back to it. */
  #owesNormal = false;
  #frame: string[] = [];

  constructor(viewer: Viewer, screen: Screen) {
    this.#viewer = viewer;
    this.#screen = screen;
  }

  get hasRightSize(): boolean {
    const [own, { cols, rows }] = [this.#viewer.size, this.#screen.size];
    return !this.#screen.isLaidOut || !own || (own.cols === cols && own.rows === rows);
  }

  /** Whether the worker's next bytes would land where they should. */
  get isInStep(): boolean {
    const { isAlternate, hasMoved } = this.#screen.modes;
    const isNormalRight = !this.#owesNormal && (this.#normal === "in-place" || !hasMoved);
    return (isAlternate || isNormalRight) && this.hasRightSize;
  }

  #read(look: (emulator: Emulator) => string): Bytes {
    return this.#screen.isBlank ? "" : encoded(this.#screen.read(look) ?? "");
  }

  /** Empties the viewer's normal screen. A person's own text goes to their scrollback. */
  #takeScreen(): Bytes {
    const { isPane, size } = this.#viewer;
    const ownText = this.#normal === "in-place" || !size ? "" : `\r${"\n".repeat(size.rows)}`;
    this.#normal = "in-place";
    return isPane ? CLEAR_WITH_SCROLLBACK : ownText + CLEAR_IN_PLACE;
  }

  #paintNormal(notice: Bytes): void {
    const { modes } = this.#screen;
    const viewer = this.#viewer;
    const hasScrollback = !this.#screen.isBlank && this.#screen.read((emulator) => emulator.hasScrollback);
    this.#owesNormal = modes.isAlternate && !viewer.isPane && (this.#normal !== "nothing" || !hasScrollback);
    if (this.#owesNormal) return;
    // An attached terminal's scrollback is never cleared, so painting the scrollback again would show it twice.
    const withScrollback = viewer.isPane || this.#normal === "nothing" || notice !== "";
    const takesScreen = viewer.isPane || this.#screen.isLaidOut || this.#normal !== "nothing";
    const start = takesScreen ? this.#takeScreen() : "";
    if (!takesScreen) this.#normal = "lines";
    const rows = this.#read((emulator) => emulator.paint("normal", withScrollback));
    viewer.write(viewer.modes.leaveAlternate() + start + (hasScrollback ? notice : "") + rows);
  }

  /** Paints the whole screen, so that the worker's own bytes can follow. A `notice` goes above the scrollback. */
  paint(notice: Bytes = ""): void {
    const { modes, isLaidOut } = this.#screen;
    const viewer = this.#viewer;
    this.#frame = [];
    if (this.#normal !== "nothing" || viewer.modes.isAlternate) viewer.write(viewer.modes.liftPen());
    this.#paintNormal(notice);
    viewer.write(viewer.modes.changeTo(modes));
    if (modes.isAlternate)
      viewer.write(CLEAR_IN_PLACE + this.#read((emulator) => emulator.paint("alternate", false)));
    const isExact = isLaidOut && this.hasRightSize;
    const pen = (emulator: Emulator): string =>
      isExact ? emulator.savedCursor() + modes.pen() + emulator.cursor() : isLaidOut ? "" : modes.pen();
    viewer.write(this.#read((emulator) => pen(emulator) + emulator.style()));
  }

  /** Paints the rows that have changed, cut to the viewer's size. */
  paintFrame(): void {
    const { modes } = this.#screen;
    const viewer = this.#viewer;
    const { size } = viewer;
    const frame = size && this.#screen.read((emulator) => emulator.frame(size, !modes.settingOf("?25")));
    if (!frame) return;
    if (viewer.modes.isAlternate !== modes.isAlternate) this.#frame = [];
    viewer.write(viewer.modes.liftPen() + viewer.modes.changeTo(modes));
    const start = modes.isAlternate || this.#normal === "in-place" ? "" : this.#takeScreen();
    const rows = frame.rows.filter((row, index) => row !== this.#frame[index]);
    this.#frame = frame.rows;
    viewer.write(HOLD_FRAME + start + encoded(rows.join("")) + frame.cursor + SHOW_FRAME);
  }

  /** Makes the next frame paint every row, for when the viewer's terminal has rearranged its rows. */
  forgetFrame(): void {
    this.#frame = [];
  }
}

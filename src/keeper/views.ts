import type { Socket } from "node:net";
import type { ProcessIdentity } from "../core/state.js";
import { identify } from "../os/identity.js";
import type { ProcessTable } from "../os/table.js";
import { endProcess } from "../os/tree.js";
import type { JsonObject } from "../wire/lines.js";
import { LINGER, type ViewRecord } from "./protocol.js";
import { sizeIn, Viewer } from "./viewer.js";

/** How long a view in a frozen multiplexer may hold up the end of a run. */
const LAST_WORDS_MS = 2000;

export interface View {
  viewer: Viewer;
  process: ProcessIdentity;
  term: string | null;
  /** Null until the runner has put it to use. */
  record: ViewRecord | null;
}

/** The views in the run's panes, and those that are on their way. */
export class Views {
  readonly #table: ProcessTable;
  readonly #onClosed: (viewId: string) => void;
  readonly #expected = new Map<string, (connected: boolean) => void>();
  readonly #connected = new Map<string, View>();

  constructor(table: ProcessTable, onClosed: (viewId: string) => void) {
    this.#table = table;
    this.#onClosed = onClosed;
  }

  get(viewId: string): View | undefined {
    return this.#connected.get(viewId);
  }

  /** How long ago a key was last pressed in the view, if one ever was. */
  sinceKeyMs(viewId: string): number | null {
    const sinceMs = performance.now() - (this.get(viewId)?.viewer.pressedAtMs ?? -Infinity);
    return Number.isFinite(sinceMs) ? sinceMs : null;
  }

  expect(viewId: string, deadlineMs: number): Promise<boolean> {
    return new Promise((resolve) => {
      const settle = (connected: boolean): void => {
        clearTimeout(timer);
        this.#expected.delete(viewId);
        resolve(connected);
      };
      const timer = setTimeout(settle, deadlineMs, false);
      this.#expected.set(viewId, settle);
    });
  }

  /** Gives null for a view that nobody is waiting for. */
  admit(socket: Socket, hello: JsonObject): Viewer | null {
    const viewId = String(hello.viewId);
    const settle = this.#expected.get(viewId);
    if (!settle || !Number.isInteger(hello.pid)) return null;
    const viewer = new Viewer(socket, sizeIn(hello), true);
    const term = typeof hello.term === "string" ? hello.term : null;
    this.#connected.set(viewId, {
      viewer,
      process: identify(Number(hello.pid), this.#table),
      term,
      record: null,
    });
    socket.once("close", () => this.#connected.delete(viewId) && this.#onClosed(viewId));
    settle(true);
    return viewer;
  }

  async drop(viewId: string, linger: boolean): Promise<void> {
    this.#expected.get(viewId)?.(false);
    const view = this.#connected.get(viewId);
    if (!view) return;
    this.#connected.delete(viewId);
    if (linger) {
      await new Promise<void>((resolve) => {
        setTimeout(resolve, LAST_WORDS_MS);
        // Wait for the view to close. A view that writes after the keeper has left loses the output that it has not
        // read.
        view.viewer.socket.once("close", () => resolve());
        view.viewer.end(` Press any key to close this pane.${LINGER}`);
      });
      return;
    }
    view.viewer.socket.destroy();
    // A view that is stuck writing to a frozen multiplexer would not notice its socket closing.
    await endProcess(this.#table, view.process, 0);
  }

  /** The views that a new runner can adopt. Views that the last runner never got to use are dropped. */
  handOver(): ViewRecord[] {
    const unused = [...this.#connected].filter(([, view]) => !view.record).map(([viewId]) => viewId);
    for (const viewId of [...unused, ...this.#expected.keys()]) void this.drop(viewId, false);
    return [...this.#connected.values()].flatMap((view) => view.record ?? []);
  }

  async dropAll(): Promise<void> {
    await Promise.all([...this.#connected.keys()].map((viewId) => this.drop(viewId, false)));
  }
}

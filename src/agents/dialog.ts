import { withoutSequences } from "../core/plain-text.js";
import { watchFile } from "../os/watch.js";
import type { Adapter } from "./adapter.js";
import { readEnd } from "./files.js";

const SCREEN_BYTES = 32 * 1024;

/** A start that takes this long, with nothing known on the screen, is taken for a dialog too. */
const SILENT_START_MS = 30_000;

const TRUST: [RegExp, string] = [
  /trust(?:this|project|thefilesinthis)folder|doyoutrust/,
  "asks whether to trust this folder",
];

/** Reports what holds an agent up before its first prompt, until `signal` is aborted. */
export function watchForDialog(
  { title, dialogs = [] }: Adapter,
  logFile: string,
  report: (reason: string) => void,
  signal: AbortSignal,
): void {
  if (signal.aborted) return;
  let known: string | undefined;
  const timer = setTimeout(
    () => report(`${title} has not taken its prompt, and may be at a dialog.`),
    SILENT_START_MS,
  );
  signal.addEventListener("abort", () => clearTimeout(timer), { once: true });
  const look = (): void => {
    // Spaces are removed, since a UI may draw them by moving the cursor.
    const screen = withoutSequences(readEnd(logFile, SCREEN_BYTES)).replace(/\s+/g, "").toLowerCase();
    const reason = [TRUST, ...dialogs].find(([phrase]) => phrase.test(screen))?.[1];
    if (reason === undefined || reason === known) return;
    known = reason;
    clearTimeout(timer);
    report(`${title} ${reason}.`);
  };
  watchFile(logFile, look, signal);
  look();
}

import { PanewardError } from "./errors.js";

const KiB = 1024;
const MiB = 1024 * KiB;

export const LIMITS = {
  teamFileBytes: 16 * MiB,
  tasks: 50_000,
  itemsPerGroup: 10_000,
  itemBytes: KiB,
  taskIdBytes: 120,
  promptBytes: 4 * MiB,
  messageBytes: 16 * KiB,
  resultBytes: MiB,
  callInputBytes: MiB,
  logBytes: 256 * MiB,
  childrenPerParent: 64,
  childrenAtOnce: 4,
  childDepth: 3,
} as const;

export function formatBytes(bytes: number): string {
  if (bytes >= MiB) return `${Number((bytes / MiB).toFixed(1))} MiB`;
  return bytes >= KiB ? `${Number((bytes / KiB).toFixed(1))} KiB` : `${bytes} bytes`;
}

/** Refuses text that is over a limit. `what` starts the sentence, as in "A note". */
export function checkSize(what: string, text: string, limitBytes: number): void {
  const bytes = Buffer.byteLength(text);
  if (bytes <= limitBytes) return;
  throw new PanewardError("too_large", {
    message: `${what} may hold ${formatBytes(limitBytes)}, and this one has ${bytes} bytes.`,
    remedy: "Write the text to a file, and give the file's path instead.",
  });
}

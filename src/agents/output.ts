// An attempt's log and stdout go on in further files once they are long, so neither is read as one file.

import { LogReader } from "../journal/log-reader.js";
import { entriesOf, fromCharacterStart } from "./files.js";

/** At most the last `bytes` of a log, and whether there was more before them. */
export function endOfOutput(log: string, bytes: number): { text: string; isCut: boolean } {
  const end = Buffer.concat([...new LogReader(log, bytes + 1).read()]);
  return {
    text: fromCharacterStart(end.subarray(Math.max(0, end.length - bytes))),
    isCut: end.length > bytes,
  };
}

/** Hands `take` each JSON line that a log has kept. */
export function readOutputEntries(log: string, take: (entry: unknown) => void): void {
  const push = entriesOf(take);
  for (const chunk of new LogReader(log).read()) push(chunk);
}

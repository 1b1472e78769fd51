// An attempt's log and stdout go on in further files once they are long, so neither is read as one file.

import { formatBytes, LIMITS } from "../core/limits.js";
import { LogReader } from "../journal/log-reader.js";
import { LineSplitter, parseObject } from "../wire/lines.js";
import { fromCharacterStart } from "./files.js";

/** At most the last `bytes` of a log, and whether there was more before them. */
export function endOfOutput(log: string, bytes: number): { text: string; isCut: boolean } {
  const end = Buffer.concat([...new LogReader(log, bytes + 1).read()]);
  return {
    text: fromCharacterStart(end.subarray(Math.max(0, end.length - bytes))),
    isCut: end.length > bytes,
  };
}

/** An agent's stdout as its result. A long answer is cut to its end, since the end holds the conclusion. */
export function stdoutAsResult(stdoutFile: string): string {
  const { text, isCut } = endOfOutput(stdoutFile, LIMITS.resultBytes);
  if (!isCut) return text.trimEnd();
  const notice = `[Cut to the last ${formatBytes(LIMITS.resultBytes)}. The whole is in ${stdoutFile}]\n`;
  return notice + endOfOutput(stdoutFile, LIMITS.resultBytes - Buffer.byteLength(notice)).text.trimEnd();
}

/** Hands `take` each JSON line that a log has kept. */
export function readOutputEntries(log: string, take: (entry: unknown) => void): void {
  const lines = new LineSplitter(Infinity);
  for (const chunk of new LogReader(log).read())
    for (const entry of lines.push(chunk).map((line) => parseObject(line ?? ""))) if (entry) take(entry);
}

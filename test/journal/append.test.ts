import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test, vi } from "vitest";
import { appendEvents } from "../../src/journal/append.js";
import { IS_LINUX } from "../../src/os/platform.js";
import { until } from "../support/until.js";
import { scratchJournal } from "./scratch-journal.js";

/** How often an append has looked at the journal's last byte and found no line end. */
const seen = vi.hoisted(() => ({ openEnds: 0 }));

vi.mock("node:fs", async (original) => {
  const fs = await original();
  function readSync(fd, buffer, ...rest) {
    const count = fs.readSync(fd, buffer, ...rest);
    if (buffer.length === 1 && count === 1 && buffer[0] !== 0x0a) seen.openEnds++;
    return count;
  }
  return { ...fs, readSync };
});

const append = (journal) =>
  appendEvents({ runDir: dirname(journal), runId: "r1" }, [{ type: "run.sealed", data: {} }]);

test("a record that follows a torn line starts a line of its own", () => {
  const journal = scratchJournal();
  writeFileSync(journal, '{"v":1,"ty');
  append(journal);
  expect(JSON.parse(readFileSync(journal, "utf8").split("\n")[1]).type).toBe("run.sealed");
});

/** Appends for as long as another process writes lines of several pages. None of those is torn. */
async function appendBesideAnother(journal) {
  const script = `const line = JSON.stringify("x".repeat(20_000)) + "\\n";
    for (let count = 0; count < 2000; count++) fs.appendFileSync(process.argv[1], line);`;
  const other = spawn(process.execPath, ["-e", script, journal]);
  const ended = once(other, "exit");
  while (other.exitCode === null && other.signalCode === null) {
    append(journal);
    await new Promise(setImmediate);
  }
  expect(await ended).toEqual([0, null]);
}

// It is Linux that shows a write page by page.
test.runIf(IS_LINUX)(
  "a write that is under way is not taken for a torn line, which would leave an empty one",
  async () => {
    const journal = scratchJournal();
    seen.openEnds = 0;
    await until("an append has met a write that is under way", async () => {
      writeFileSync(journal, "");
      await appendBesideAnother(journal);
      expect(readFileSync(journal).indexOf("\n\n")).toBe(-1);
      return seen.openEnds > 0;
    });
  },
);

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { appendEvents } from "../../src/journal/append.js";
import { scratchJournal } from "./scratch-journal.js";

const append = (journal) =>
  appendEvents({ runDir: dirname(journal), runId: "r1" }, [{ type: "run.sealed", data: {} }]);

test("a record that follows a torn line starts a line of its own", () => {
  const journal = scratchJournal();
  writeFileSync(journal, '{"v":1,"ty');
  append(journal);
  expect(JSON.parse(readFileSync(journal, "utf8").split("\n")[1]).type).toBe("run.sealed");
});

test("a write that is under way is not taken for a torn line, which would leave an empty one", async () => {
  const journal = scratchJournal();
  const script = `const line = JSON.stringify("x".repeat(20_000)) + "\\n";
    for (let count = 0; count < 2000; count++) fs.appendFileSync(process.argv[1], line);`;
  const other = spawn(process.execPath, ["-e", script, journal]);
  const ended = once(other, "exit");
  while (other.exitCode === null) {
    append(journal);
    await new Promise(setImmediate);
  }
  expect([await ended, readFileSync(journal).indexOf("\n\n")]).toEqual([[0, null], -1]);
});

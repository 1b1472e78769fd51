import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { createKeyReader } from "../../../src/cli/dashboard/keys.js";
import { cell } from "../../../src/cli/dashboard/text.js";
import { columnsWithRemarks } from "../../../src/cli/render/columns.js";
import { wrap } from "../../../src/cli/render/width.js";
import { harmless, plainOutput } from "../../../src/core/plain-text.js";

const pieces = ["a", " ", "漢", "e\u0301", "👩‍👩‍👧", "🇸🇪", "✓", "\x1b[2J", "\x07", "\u202e", "\r", "\x9b"];
const text = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(""));
const seeded = { seed: 7, numRuns: 300 };

test("a cell has exactly its width and no control character, whatever its text", () => {
  fc.assert(
    fc.property(fc.array(text, { maxLength: 3 }), fc.nat(40), (texts, width) => {
      const spans = cell(
        texts.map((one) => [one]),
        width,
      );
      const shown = spans.map(([part]) => part).join("");
      expect(stringWidth(shown)).toBe(width);
      expect(shown).not.toMatch(/[\p{Cc}\u202e]/u);
    }),
    seeded,
  );
});

test("wrapped text fits, and loses nothing", () => {
  fc.assert(
    fc.property(text, fc.integer({ min: 2, max: 20 }), fc.boolean(), (one, width, atSpaces) => {
      const rows = wrap(one, width, atSpaces);
      expect(rows.join("")).toBe(harmless(one));
      expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(width);
    }),
    seeded,
  );
});

test("a summary's long remark goes on under itself", () => {
  const rows = [
    ["漢字", "one two three four five six seven"],
    ["b", ""],
  ];
  expect(columnsWithRemarks(rows, (_, plain) => plain, 30)).toEqual([
    "漢字  one two three four five",
    "      six seven",
    "b",
  ]);
});

test.each([
  ["⠙\x1b[1G\x1b[0K⠹\x1b[1G\x1b[0Kadded 3 packages\r\n⠸\x1b[1G\x1b[0K", "added 3 packages\n"],
  ["10%\r\x1b[K50%\r\x1b[K", ""],
  ["10%\x1b[2K\x1b[Gdone\r\n", "done\n"],
  ["10%\r50%\r", "50%"],
  ["Not\x1b[5Glogged\x1b[12Gin\r\n", "Not logged in\n"],
  ["\x1b[31m\x1b[Kmatch\x1b[m\x1b[K here\x1b[K\r\n", "match here\n"],
])("the output %j reads as %j", (output, text) => {
  expect(plainOutput(output)).toBe(text);
});

test.each([
  { reads: ["jk\r"], keys: ["j", "k", "enter"] },
  { reads: ["\x1b[A\x1bOB\x1b[6~", "\x1b"], keys: ["up", "down", "page-down", "escape"] },
  { reads: ["\x1b[", "B"], keys: ["down"] },
  { reads: ["\x1b[200~c", "y\r\x1b[20", "1~q"], keys: ["paste", "q"] },
  { reads: ["\x1bO", "B"], keys: ["down"] },
  { reads: ["\x1b[200~y\x1b[200~", "\x1b[201~"], keys: ["paste"] },
  { reads: ["\x1b[?2004;1$", "y"], keys: ["unknown"] },
  { reads: ["\x1b[?1;2c"], keys: ["unknown"] },
  { reads: [[0xe6, 0xbc], [0xa2]], keys: ["漢"] },
])("the reads $reads are the keys $keys", ({ reads, keys }) => {
  const read = createKeyReader();
  expect(reads.flatMap((bytes) => read(Buffer.from(bytes))).map(({ name }) => name)).toEqual(keys);
});

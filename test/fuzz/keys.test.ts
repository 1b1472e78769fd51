import fc from "fast-check";
import { expect, test } from "vitest";
import { createKeyReader } from "../../src/cli/dashboard/keys.js";
import { cutAt, cuts } from "../support/pieces.js";
import { SEEDED } from "./support.js";

const NAMED = {
  "\x1b[A": "up",
  "\x1bOB": "down",
  "\x1b[6~": "page-down",
  "\x1b[1;5C": "unknown",
  // A terminal's report on one of its modes.
  "\x1b[?2004;1$y": "unknown",
  "\r": "enter",
  "\x03": "ctrl-c",
};
const letter = fc.constantFrom("a", "y", "q", "[", "~", "é", "日", "😀");

/** Bytes that a terminal sends, and the one key that they are. */
const press = fc.oneof(
  letter.map((text) => ({ sent: text, key: { name: text, text } })),
  fc.constantFrom(...Object.keys(NAMED)).map((sent) => ({ sent, key: { name: NAMED[sent], text: "" } })),
  fc
    .array(fc.oneof(letter, fc.constantFrom("\n", "\x1b[A", "\x1b[200~")))
    .map((parts) => parts.join(""))
    .map((text) => ({ sent: `\x1b[200~${text}\x1b[201~`, key: { name: "paste", text } })),
);

/** A read that ends in ESC is taken for the Escape key, which no reader could tell it from. */
function withEscapesWhole(pieces) {
  const joined = [];
  for (const piece of pieces)
    joined.push(joined.at(-1)?.at(-1) === 0x1b ? Buffer.concat([joined.pop(), piece]) : piece);
  return joined;
}

test("keys and pastes are read as they were sent, wherever the bytes are cut", () => {
  const property = fc.property(fc.array(press), cuts, (presses, places) => {
    const bytes = Buffer.from(presses.map(({ sent }) => sent).join(""));
    const keys = withEscapesWhole(cutAt(bytes, places)).flatMap(createKeyReader());
    expect(keys).toEqual(presses.map(({ key }) => key));
  });
  fc.assert(property, SEEDED);
});

test("no bytes make a key type a control character, or keep Ctrl-C from being read", () => {
  const scrap = fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.constantFrom("\x1b", "\x1b[", "\x1bO", "\x1b[201~", "1;", "$", "\x9b"),
  );
  const property = fc.property(fc.array(scrap), (scraps) => {
    const keys = [...scraps, "\x03"].map((part) => Buffer.from(part)).flatMap(createKeyReader());
    expect(keys.map(({ text }) => text).join("")).not.toMatch(/\p{Cc}/u);
    expect(keys.at(-1).name).toBe("ctrl-c");
  });
  fc.assert(property, SEEDED);
});

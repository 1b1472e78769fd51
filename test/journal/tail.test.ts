import { appendFileSync, closeSync, openSync, renameSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { appendEvents } from "../../src/journal/append.js";
import { JournalTail, positionAt } from "../../src/journal/tail.js";
import { anyBytes, anyText, cutAt, cuts } from "../support/pieces.js";
import { lineOf, record, scratchJournal } from "./scratch-journal.js";

const note = (text) => record("worker.noted", { text });
const notes = (...texts) => texts.map((text) => lineOf(note(text))).join("");
const textsIn = (tail) => [...tail.read()].map(({ data }) => data?.text);

function tailOf(content) {
  const path = scratchJournal();
  if (content !== null) writeFileSync(path, content);
  return { path, tail: new JournalTail(path) };
}

describe("the tail", () => {
  test("reads nothing from a missing file, and the file once it is there", () => {
    const { path, tail } = tailOf(null);
    expect(textsIn(tail)).toEqual([]);
    writeFileSync(path, notes("first"));
    expect(textsIn(tail)).toEqual(["first"]);
  });

  test("does not read old bytes again", () => {
    const { path, tail } = tailOf(notes("old", "x".repeat(1000)));
    expect(textsIn(tail)).toHaveLength(2);
    const fd = openSync(path, "r+");
    writeSync(fd, notes("new"), 0);
    closeSync(fd);
    appendFileSync(path, notes("appended"));
    expect(textsIn(tail)).toEqual(["appended"]);
  });

  test("holds a torn line back until its end comes", () => {
    const { path, tail } = tailOf(notes("whole") + notes("torn").slice(0, 30));
    expect(textsIn(tail)).toEqual(["whole"]);
    expect(tail.offset).toBe(notes("whole").length);
    appendFileSync(path, notes("torn").slice(30));
    expect(textsIn(tail)).toEqual(["torn"]);
  });

  test("finds a record that was written straight after another writer's torn line", () => {
    expect(textsIn(tailOf(notes("torn").slice(0, 50) + notes("whole")).tail)).toEqual(["whole"]);
  });

  test("skips garbage, and JSON that is no object", () => {
    const garbage = Buffer.from([0xff, 0x00, 0xc3, 0x0a, ...Buffer.from('\n[1]\nnull\n"text"\n{"v":\n')]);
    const { tail } = tailOf(
      Buffer.concat([Buffer.from(notes("before")), garbage, Buffer.from(notes("after"))]),
    );
    expect(textsIn(tail)).toEqual(["before", "after"]);
  });

  test("skips a line of more than 16 MiB, and reads on", () => {
    expect(textsIn(tailOf(notes("x".repeat(17 * 1024 * 1024), "after")).tail)).toEqual(["after"]);
  });

  test("keeps a character whole that is split between two reads", () => {
    const bytes = Buffer.from(notes("😀"));
    const inside = bytes.indexOf(0xf0) + 2;
    const { path, tail } = tailOf(bytes.subarray(0, inside));
    expect(textsIn(tail)).toEqual([]);
    appendFileSync(path, bytes.subarray(inside));
    expect(textsIn(tail)).toEqual(["😀"]);
  });

  test("keeps characters whole in a record that is longer than one read", () => {
    const text = "語".repeat(300_000);
    expect(textsIn(tailOf(notes(text)).tail)[0] === text).toBe(true);
  });

  test.each([
    { change: "truncated", to: ["c"], replace: writeFileSync },
    { change: "truncated and has grown past its old end", to: ["c", "d", "e"], replace: writeFileSync },
    {
      change: "replaced by one of the same size",
      to: ["c", "d"],
      replace(path, content) {
        writeFileSync(`${path}.new`, content);
        renameSync(`${path}.new`, path);
      },
    },
  ])("starts again when the file is $change", ({ to, replace }) => {
    const { path, tail } = tailOf(notes("a", "b"));
    expect(textsIn(tail)).toEqual(["a", "b"]);
    replace(path, notes(...to));
    expect(textsIn(tail)).toEqual(to);
  });

  test("forgets the torn line of a file that was removed", () => {
    const { path, tail } = tailOf(`${notes("a")}{"data":{"text":"torn"},"rest":`);
    expect(textsIn(tail)).toEqual(["a"]);
    rmSync(path);
    expect(textsIn(tail)).toEqual([]);
    writeFileSync(path, `1}\n${notes("b")}`);
    expect(textsIn(tail)).toEqual(["b"]);
  });
});

describe("for any input, the tail", () => {
  const holds = (property) => fc.assert(property, { seed: 1, numRuns: 300 });

  function readInPieces(path, pieces) {
    const tail = new JournalTail(path);
    writeFileSync(path, "");
    return pieces.flatMap((piece) => {
      appendFileSync(path, piece);
      return [...tail.read()];
    });
  }

  test("gives the same records wherever the bytes are cut", () => {
    const path = scratchJournal();
    const stretch = fc.oneof(
      anyBytes,
      anyText.map((text) => Buffer.from(notes(text))),
    );
    holds(
      fc.property(fc.array(stretch).map(Buffer.concat), cuts, (bytes, places) => {
        expect(readInPieces(path, cutAt(bytes, places))).toEqual(readInPieces(path, [bytes]));
      }),
    );
  });

  test("loses no record to the garbage or torn records before it", () => {
    const path = scratchJournal();
    const torn = fc
      .tuple(anyText, fc.nat())
      .map(([text, at]) => cutAt(Buffer.from(notes(text)).subarray(0, -2), [at])[0]);
    holds(
      fc.property(fc.array(fc.tuple(fc.oneof(anyBytes, torn), anyText)), cuts, (pairs, places) => {
        const bytes = Buffer.concat(pairs.flatMap(([damage, text]) => [damage, Buffer.from(notes(text))]));
        const read = readInPieces(path, cutAt(bytes, places)).filter(({ type }) => type !== undefined);
        expect(read).toEqual(pairs.map(([, text]) => note(text)));
      }),
    );
  });

  test("reads a journal that is cut off anywhere as its whole lines, and then what is appended", () => {
    const path = scratchJournal();
    holds(
      fc.property(fc.array(anyText), fc.nat(), (texts, at) => {
        const [kept] = cutAt(Buffer.from(notes(...texts)), [at]);
        writeFileSync(path, kept);
        const tail = new JournalTail(path);
        expect(textsIn(tail)).toEqual(texts.slice(0, kept.filter((byte) => byte === 0x0a).length));
        const resumed = new JournalTail(path, positionAt(path, tail.offset));
        appendEvents({ runDir: dirname(path), runId: "r1" }, [
          { type: "worker.noted", data: { text: "next" } },
        ]);
        const rest = textsIn(tail);
        expect(rest.at(-1)).toBe("next");
        expect(textsIn(resumed)).toEqual(rest);
      }),
    );
  });
});

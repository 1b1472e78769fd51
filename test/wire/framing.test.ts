import { once } from "node:events";
import { Duplex } from "node:stream";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { LineSplitter } from "../../src/wire/lines.js";
import { onMessages, send } from "../../src/wire/messages.js";
import { anyBytes, anyText, cutAt, cuts } from "../support/pieces.js";

const SEEDED = { seed: 1, numRuns: 300 };
const messages = fc.array(fc.record({ text: anyText, count: fc.integer() }), { maxLength: 6 });

/** A connection whose reads end exactly where the test says, which a real socket's do not. */
function connection() {
  const written = [];
  const write = (chunk, _, done) => done(void written.push(chunk));
  return { socket: new Duplex({ read() {}, write }), sent: () => Buffer.concat(written) };
}

function framed(list) {
  const { socket, sent } = connection();
  for (const message of list) send(socket, message);
  return sent();
}

async function receive(pieces, maxBytes) {
  const { socket, sent } = connection();
  const handled = [];
  onMessages(socket, (message) => handled.push(message), maxBytes);
  await once(socket, "resume");
  for (const piece of pieces) socket.push(piece);
  socket.push(null);
  await once(socket, "end");
  const errors = sent().toString().split("\n").filter(Boolean);
  return { handled, errors: errors.map((line) => JSON.parse(line).error.code), closed: socket.writableEnded };
}

test("any bytes give the same lines wherever they are cut, and a line over the limit gives null", () => {
  const property = fc.property(anyBytes, cuts, fc.nat(40), (bytes, places, limit) => {
    const whole = bytes.toString("latin1").split("\n");
    const unfinished = whole.pop();
    const splitter = new LineSplitter(limit);
    const lines = cutAt(Buffer.from(bytes), places).flatMap((piece) => {
      const completed = splitter.push(piece);
      // Callers reuse their buffer.
      piece.fill(0x21);
      return completed;
    });
    expect(lines).toEqual(
      whole.map((line) => (line.length > limit ? null : Buffer.from(line, "latin1").toString())),
    );
    expect(splitter.pendingBytes).toBe(unfinished.length);
  });
  fc.assert(property, SEEDED);
});

test("messages arrive whole and in order wherever the stream is cut", async () => {
  const property = fc.asyncProperty(messages, cuts, async (list, places) => {
    expect(await receive(cutAt(framed(list), places))).toEqual({ handled: list, errors: [], closed: false });
  });
  await fc.assert(property, SEEDED);
});

test("a line that is no JSON object gets one error, and nothing after it is handled", async () => {
  const malformed = fc.oneof(
    anyBytes.map((bytes) => Buffer.concat([Buffer.from("!"), bytes])),
    fc.constantFrom("", "null", "[{}]", "7", '"text"', '{"a":').map((text) => Buffer.from(text)),
  );
  const property = fc.asyncProperty(
    messages,
    malformed,
    messages,
    cuts,
    async (before, bad, after, places) => {
      const bytes = Buffer.concat([framed(before), bad, Buffer.from("\n"), framed(after)]);
      expect(await receive(cutAt(bytes, places))).toEqual({
        handled: before,
        errors: ["bad_request"],
        closed: true,
      });
    },
  );
  await fc.assert(property, SEEDED);
});

test("a message at the limit is handled, and one byte more is refused even if its line never ends", async () => {
  const property = fc.asyncProperty(anyText, cuts, fc.boolean(), async (text, places, ends) => {
    const bytes = framed([{ text }]);
    const size = bytes.length - 1;
    expect((await receive(cutAt(bytes, places), size)).handled).toEqual([{ text }]);
    const refused = await receive(cutAt(ends ? bytes : bytes.subarray(0, size), places), size - 1);
    expect(refused).toEqual({ handled: [], errors: ["too_large"], closed: true });
  });
  await fc.assert(property, SEEDED);
});

test("an unhurried message goes ahead of the next one, and by itself if none follows", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { socket, sent } = connection();
  send(socket, { id: 1 }, { unhurried: true });
  send(socket, { id: 2 }, { unhurried: true });
  expect(sent().toString()).toBe("");
  send(socket, { id: 3 });
  expect(sent()).toEqual(framed([{ id: 1 }, { id: 2 }, { id: 3 }]));
  send(socket, { id: 4 }, { unhurried: true });
  vi.runAllTimers();
  expect(sent()).toEqual(framed([{ id: 1 }, { id: 2 }, { id: 3 }, { id: 4 }]));
});

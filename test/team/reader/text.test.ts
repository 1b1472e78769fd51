import { join } from "node:path";
import { expect, test } from "vitest";
import { readTextFile } from "../../../src/team/reader/text.js";
import { folderWith } from "../support.js";

const TEXT = "Café 🎉  \n\tnext\n";
const WINDOWS = TEXT.replaceAll("\n", "\r\n");

function read(content, limitBytes = 1000) {
  return readTextFile(join(folderWith({ "a.md": content }), "a.md"), limitBytes);
}

function refusal(code, message) {
  return expect.objectContaining({ code, kind: "usage", message: expect.stringContaining(message) });
}

test.each([
  ["UTF-8", TEXT],
  ["a byte-order mark", `\ufeff${TEXT}`],
  ["CRLF", WINDOWS],
  ["CR alone", TEXT.replaceAll("\n", "\r")],
  ["UTF-16", Buffer.from(`\ufeff${WINDOWS}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
  ["UTF-16 with no mark", Buffer.from(TEXT, "utf16le")],
  ["big-endian UTF-16 with no mark", Buffer.from(TEXT, "utf16le").swap16()],
  ["two byte-order marks", `\ufeff\ufeff${TEXT}`],
])("a file saved with %s gives the same text, spaces included", (_how, content) => {
  expect(read(content)).toBe(TEXT);
});

test("a carriage return inside a line is kept", () => {
  expect(read("10%\r20%\n")).toBe("10%\r20%\n");
});

test("an older encoding is refused with its line, never guessed", () => {
  expect(() => read(Buffer.from("one\ncafé\n", "latin1"))).toThrow(refusal("bad_encoding", "Line 2 "));
});

test("a binary file is refused", () => {
  expect(() => read(Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0, 0xff]))).toThrow(refusal("bad_encoding", "NUL"));
});

test("a file is read whole up to the limit, and refused one byte past it", () => {
  const text = "é".repeat(100_000);
  expect(read(`x${text}`, 200_001)).toBe(`x${text}`);
  expect(() => read(`x${text}`, 200_000)).toThrow(refusal("too_large", "195.3 KiB"));
});

test("an endless device is refused at the limit", () => {
  expect(() => readTextFile("/dev/zero", 1024)).toThrow(refusal("too_large", "1 KiB"));
});

test("a missing file and a folder are told apart", () => {
  const folder = folderWith();
  expect(() => readTextFile(join(folder, "a.md"), 10)).toThrow(refusal("file_missing", "a.md"));
  expect(() => readTextFile(folder, 10)).toThrow(refusal("file_unreadable", "is a folder"));
});

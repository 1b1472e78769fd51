import fc from "fast-check";

/** Places to cut at. They wrap round, so they fit bytes of any length. */
export const cuts = fc.array(fc.nat(), { maxLength: 8 });

export function cutAt(bytes, places) {
  const ends = [...places.map((place) => place % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

/** Any bytes, with many of those that mean something in a file of JSON lines. */
export const anyBytes = fc
  .array(
    fc.oneof(
      fc.uint8Array({ maxLength: 12 }),
      fc.constantFrom("\n", "\r\n", "\0", '{"v":', '"', "}", "{}", "[1]", "null", "\\", "é", "😀"),
    ),
    { maxLength: 20 },
  )
  .map((parts) => Buffer.concat(parts.map((part) => Buffer.from(part))));

export const anyText = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.constantFrom('{"v":1}', "a\nb", "日本語😀"),
);

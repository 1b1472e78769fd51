import fc from "fast-check";
import { expect, test } from "vitest";
import { Outliner } from "../../src/mcp/outline.js";

test("a request's id is found after any parameters, wherever the reads end", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.oneof(fc.nat(), fc.string()), fc.nat(60), (value, id, cut) => {
      const bytes = Buffer.from(`{"broken\n${JSON.stringify({ params: { id: 0, value }, id })}\n`);
      const outliner = new Outliner();
      const outlines = [...outliner.push(bytes.subarray(0, cut)), ...outliner.push(bytes.subarray(cut))];
      expect(JSON.parse(outlines[1])).toEqual({ params: {}, id });
    }),
  );
});

import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LogReader } from "../../src/journal/log-reader.js";
import { LogWriter } from "../../src/journal/log-writer.js";

const LIMIT = 1600;

test("a log is whole up to its limit; past it, it keeps head and tail and counts what it dropped", () => {
  const chunks = fc.array(fc.stringMatching(/^[a-z]{0,400}$/, { size: "max" }), {
    maxLength: 25,
    size: "max",
  });
  const property = fc.property(chunks, (texts) => {
    const folder = mkdtempSync(join(tmpdir(), "pw-log-"));
    try {
      const writer = new LogWriter(join(folder, "1.log"), LIMIT, () => {});
      for (const text of texts) expect(writer.write(Buffer.from(text))).toBe(true);
      writer.close();
      const printed = texts.join("");
      const logged = Buffer.concat([...new LogReader(join(folder, "1.log")).read()]).toString();
      expect(
        readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0),
      ).toBeLessThanOrEqual(LIMIT);
      if (printed.length <= LIMIT) return void expect(logged).toBe(printed);
      const [, head, dropped, tail] = /^(\w+)\n\[paneward: .*\((\d+) bytes\).*\]\n(\w+)$/.exec(logged);
      expect([head, tail]).toEqual([printed.slice(0, LIMIT / 2), printed.slice(LIMIT / 2 + Number(dropped))]);
      expect(tail.length).toBeGreaterThan(LIMIT * 0.4);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
  fc.assert(property, { seed: 7, numRuns: 80 });
});

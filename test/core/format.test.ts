import { expect, test } from "vitest";
import { isoTime } from "../../src/core/format.js";
import { parseDuration } from "../../src/team/duration.js";

test("a wait that a team file allows, and that ends beyond all dates, is shown with the last date", () => {
  expect(isoTime(Date.now() + parseDuration("99999999d"))).toBe("+275760-09-13T00:00:00.000Z");
});

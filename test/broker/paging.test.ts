import fc from "fast-check";
import { expect, test } from "vitest";
import { inboxOf, interleaved, pageOf } from "../../src/core/report/inbox.js";
import { Bench } from "./bench.js";

const asks = fc.array(
  fc.record({ task: fc.constantFrom("t", "u"), isCall: fc.boolean(), nowMs: fc.nat(20) }),
  { maxLength: 30 },
);

test("pages hold every pending call and question once, while they are decided and whatever the clock does", () => {
  const property = fc.property(asks, fc.integer({ min: 1, max: 5 }), (planned, limit) => {
    const bench = new Bench({ tasks: { t: "true", u: "true" } });
    const ids = planned.map(({ task, isCall, nowMs }, index) => {
      bench.nowMs = nowMs;
      return (
        isCall ? bench.hold({ key: `${index}` }, task) : bench.worker(task, "ask", { text: `${index}` })
      ).id;
    });
    const pending = () =>
      inboxOf(
        bench.state.tasks.values(),
        (status) => status === "pending",
        ({ text }) => text,
      );
    const seen = [];
    for (let cursor = "a0-q0"; cursor !== null; ) {
      const page = pageOf(pending(), cursor, limit);
      expect(interleaved(page)).toHaveLength(Math.min(limit, ids.length - seen.length));
      seen.push(...interleaved(page).map(({ id }) => id));
      for (const { id } of page.approvals) bench.operator("decide", { id, approve: true });
      cursor = page.next;
    }
    for (const kind of ["a", "q"]) {
      expect(seen.filter((id) => id.startsWith(kind))).toEqual(ids.filter((id) => id.startsWith(kind)));
    }
  });
  fc.assert(property, { seed: 8, numRuns: 50 });
});

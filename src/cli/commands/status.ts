import { type RunSummary, summarize } from "../../api/open-run.js";
import type { Run } from "../../api/run.js";
import { harmlessLine } from "../../core/plain-text.js";
import { commandFor } from "../../core/quote.js";
import { chosenRun, otherLiveRuns } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";
import { remedyLine } from "../render/asks.js";
import { gistOf } from "../render/run-list.js";
import { statusLines } from "../render/status.js";
import { type Paint, painterFor } from "../render/style.js";
import { addressOf } from "../run-address.js";

function otherRunLines(run: Run, summary: RunSummary, paint: Paint): string[] {
  const state = summary.status === "running" ? "also live" : summary.status;
  return [
    "",
    harmlessLine(`Run ${run.id} is ${state}: ${gistOf(summary)}`),
    remedyLine(commandFor(addressOf(run), "status"), paint),
  ];
}

export default function status(invocation: Invocation): number {
  const run = chosenRun(invocation, "read");
  const current = run.status();
  const others = otherLiveRuns(invocation, run);
  if (invocation.options.json)
    return report(invocation, {
      ...current,
      ...(others.length > 0 && { otherLiveRuns: others.map(({ id }) => id) }),
    });
  const paint = painterFor(process.stdout, invocation.env);
  const lines = statusLines(current, {
    summary: false,
    paint,
    width: process.stdout.columns,
    lastOutput: (id) => run.lastOutput(id, 5),
  });
  const rest = others.flatMap((other) => otherRunLines(other, summarize(other.dir), paint));
  return report(invocation, current, [...lines, ...rest].join("\n"));
}

import { chosenRun } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";
import { statusLines } from "../render/status.js";
import { painterFor } from "../render/style.js";

export default function status(invocation: Invocation): number {
  const run = chosenRun(invocation, "read");
  const current = run.status();
  if (invocation.options.json) return report(invocation, current);
  const paint = painterFor(process.stdout, invocation.env);
  const lines = statusLines(current, {
    summary: false,
    paint,
    width: process.stdout.columns,
    lastOutput: (id) => run.lastOutput(id, 5),
  });
  return report(invocation, current, lines.join("\n"));
}

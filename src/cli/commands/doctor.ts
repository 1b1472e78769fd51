import { harmlessLine } from "../../core/plain-text.js";
import type { Check } from "../../housekeeping/check.js";
import { diagnose } from "../../housekeeping/doctor.js";
import { EXIT, type Invocation, report } from "../invocation.js";
import { columns } from "../render/columns.js";
import { LOOKS, painterFor } from "../render/style.js";

const LOOK_OF: Record<Check["status"], keyof typeof LOOKS> = {
  ok: "succeeded",
  absent: "skipped",
  warn: "needs_attention",
  fail: "failed",
};

export default async function doctor(invocation: Invocation): Promise<number> {
  const { cwd, env, options } = invocation;
  const diagnosis = await diagnose({ cwd, env, stateDir: options.stateDir });
  const { surface, checks, leftovers } = diagnosis;
  const paint = painterFor(process.stdout, env);
  const rows = checks.flatMap(({ name, status, detail, remedy }) => {
    const { mark, tone } = LOOKS[LOOK_OF[status]];
    const row = [`${paint(tone, mark)} ${name}`, harmlessLine(detail)];
    return remedy ? [row, ["", `→ ${remedy}`]] : [row];
  });
  report(
    invocation,
    diagnosis,
    `Surface: ${paint("bold", surface.name)}. ${surface.reason}`,
    "",
    ...columns(rows),
    "",
    leftovers.length > 0 ? "Leftovers:" : "No leftovers.",
    ...leftovers.flatMap(({ detail, remedy }) => [
      `  ${harmlessLine(detail)}`,
      `    → ${harmlessLine(remedy)}`,
    ]),
  );
  return diagnosis.ok ? EXIT.success : EXIT.failed;
}

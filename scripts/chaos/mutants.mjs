import { cpSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Faults put into the engine on purpose, to show that the checks can fail. The simulator must find `promise`
 * broken, if the fault is in the core, and the chaos run `harm` done. `work` is the kind of round that shows it.
 */
export const MUTANTS = {
  // Any token that a task ever had speaks for its live attempt.
  fencing: {
    file: "src/core/requests/index.ts",
    from: "if (attempt) return { task, attempt };",
    to: "if (attempt) return { task, attempt: task.attempts.at(-1) ?? attempt };",
    promise: "fenced",
    harm: "stale tokens accepted",
    work: "commands",
  },
  // A lost attempt's task is requeued while its processes may still be alive.
  order: {
    file: "src/core/fold/stage.ts",
    from: 'if ("verdict" in stage) return stage;',
    to: `if ("verdict" in stage) return stage;
    if (verdict.outcome === "lost") stage = afterEnd(stage, { atMs: 0, survived: false, leftovers: [] });`,
    promise: "never twice at once",
    harm: "overlaps",
    work: "commands",
  },
  // A landing that was lost with its keeper is taken to have landed.
  landing: {
    file: "src/core/steps/land.ts",
    from: "const hasLanded = ",
    to: 'const hasLanded = (landOf(attempt)?.stage as { outcome?: string })?.outcome === "lost" || ',
    promise: "never a false success",
    harm: "false successes",
    work: "landing",
  },
  // A held command that was cut off is taken for one that never began.
  held: {
    file: "src/cli/commands/hold.ts",
    from: 'if (claimed.state === "taken") return endAbandoned(held, worker.address).then(() => null);',
    to: 'if (claimed.state === "taken") await endAbandoned(held, worker.address);',
    harm: "held commands started twice",
    work: "mixed",
  },
  // A request whose start is in doubt is sent again, and its job is not looked for.
  job: {
    file: "src/effects/jobs/effects.ts",
    from: "if (!provider.find) return {",
    to: "if (provider.find) return { found: null };\nif (!provider.find) return {",
    harm: "jobs started twice",
    work: "mixed",
  },
  // An agent that was interrupted begins a new conversation.
  conversation: {
    file: "src/agents/launch.ts",
    from: "const saved = attempt.session && launcher.findSaved(attempt, attempt.session);",
    to: "const saved = null as typeof attempt.session;",
    harm: "finished tool calls repeated",
    work: "agents",
  },
  // The work is checked alone, and not together with the branch.
  combination: {
    file: "src/workspace/landing/combine.ts",
    from: "if (!order.check) return;",
    to: "if (order.check) return;",
    harm: "unchecked landings",
    work: "landing",
  },
};

/** Gives a temporary copy of the project with one mutant in its source. The caller removes it. */
export function brokenCopy(name) {
  const { file, from, to } = MUTANTS[name];
  const parts = readFileSync(join(PROJECT, file), "utf8").split(from);
  if (parts.length !== 2) {
    throw new Error(
      `${file} no longer holds \`${from}\` once. Update "${name}" in scripts/chaos/mutants.mjs.`,
    );
  }
  const copy = mkdtempSync(join(tmpdir(), "pw-mutant-"));
  for (const path of ["src", "scripts", "test/sim", "package.json", "tsconfig.json", "tsup.config.ts"]) {
    cpSync(join(PROJECT, path), join(copy, path), { recursive: true });
  }
  symlinkSync(join(PROJECT, "node_modules"), join(copy, "node_modules"));
  writeFileSync(join(copy, file), parts.join(to));
  return copy;
}

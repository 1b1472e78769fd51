import { requireEnforceable } from "../../agents/enforceable.js";
import { reachWarnings } from "../../agents/rule-reach.js";
import { plural } from "../../core/format.js";
import { harmlessLine } from "../../core/plain-text.js";
import { quoteCommand } from "../../core/quote.js";
import type { Command, TaskSpec, Team } from "../../core/team.js";
import { stagesOf } from "../../team/graph.js";
import { loadTeamFile } from "../../team/load.js";
import { describeProblem, TeamError } from "../../team/problems.js";
import { findTeamFile } from "../../team/team-file.js";
import { readUserConfig, withUserRules } from "../../team/user-config.js";
import { type TeamWarning, warningsOf } from "../../team/warnings.js";
import { checkoutWarnings } from "../checkout-warnings.js";
import { EXIT, type Invocation, printJson, report, warn } from "../invocation.js";
import { columns } from "../render/columns.js";
import { warningLines } from "../render/warnings.js";

const WIDEST_CELL = 48;

function cell(text: string): string {
  const [first = "", ...more] = text.trim().split("\n", 2);
  const shown = [...first.slice(0, 2 * WIDEST_CELL)].slice(0, WIDEST_CELL).join("");
  return harmlessLine(shown === first && more.length === 0 ? shown : `${shown}…`);
}

function describeCommand(run: Command): string {
  return typeof run === "string" ? run : quoteCommand(run);
}

function describeWork({ work, followUp }: TaskSpec): string {
  if (work.kind === "command") return describeCommand(work.run);
  const doer = work.kind === "job" ? `job on ${work.provider}` : work.tiers.join(" or ");
  const detail = work.kind === "job" && work.run !== null ? describeCommand(work.run) : work.prompt;
  return [followUp ? "follow-up" : doer, detail?.trim()].filter(Boolean).join(": ");
}

function describeShape({ each, ready }: TaskSpec): string {
  if (!each) return ready ? "service: " : "";
  if (each.size === 0) return "no items: ";
  const { source } = each;
  const items =
    "from" in source ? `line of ${source.from}` : "glob" in source ? source.glob.join(" ") : "item";
  return `for each ${items}: `;
}

function showGraph(invocation: Invocation, file: string, team: Team, leftOut: TeamWarning[]): number {
  const { name } = team;
  const tasks = team.tasks.filter(({ each }) => !each?.size);
  const warnings = [...leftOut, ...warningsOf(team)];
  if (!invocation.options.json) for (const line of warningLines(warnings)) warn(line);
  const stages = stagesOf(team.tasks);
  const staged = tasks.map((task) => ({ ...task, stage: stages.get(task.id) ?? 1 }));
  const listed = staged.map(({ id, work, stage, needs, after, member }) => ({
    id,
    kind: work.kind,
    stage,
    needs,
    after,
    ...member,
  }));
  const rows = staged
    .sort((a, b) => a.stage - b.stage)
    .map((task) => [
      String(task.stage),
      harmlessLine(task.id),
      cell(describeShape(task) + describeWork(task)),
      harmlessLine([...task.needs, ...(task.after ?? []).map((id) => `after ${id}`)].join(", ")),
    ]);
  return report(
    invocation,
    { ok: true, file, name, tasks: listed, warnings },
    `${harmlessLine(file)} is valid: ${plural(tasks.length, "task")}.\n`,
    columns([["STAGE", "TASK", "WORK", "NEEDS"], ...rows]).join("\n"),
  );
}

/** Lists every problem. Other commands cut a long list short, and send the user to `validate` for the rest. */
function showProblems({ options }: Invocation, file: string, error: TeamError): number {
  const { problems } = error;
  if (options.json) {
    printJson({ error: { ...error.toJSON(), remedy: problems[0]?.remedy } });
  } else {
    warn(problems.map(describeProblem).join("\n"));
    warn(`\n${harmlessLine(file)} has ${plural(problems.length, "problem")}.`);
  }
  return EXIT.usage;
}

export default async function validate(invocation: Invocation): Promise<number> {
  const { args, cwd, env } = invocation;
  const { label, path } = findTeamFile(args[0], cwd, env);
  try {
    const team = loadTeamFile(args[0], { cwd, env });
    await requireEnforceable(team, env);
    const { deny = [] } = withUserRules(team, await readUserConfig(env)).approvals;
    const leftOut = await checkoutWarnings(team.tasks, () => path, env);
    return showGraph(invocation, label, team, [...leftOut, ...reachWarnings(team, deny)]);
  } catch (error) {
    if (error instanceof TeamError) return showProblems(invocation, label, error);
    throw error;
  }
}

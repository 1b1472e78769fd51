import type { Run } from "../../api/run.js";
import { refusal, usageError } from "../../core/errors.js";
import { harmlessLine } from "../../core/plain-text.js";
import { commandFor } from "../../core/quote.js";
import { describeBudget } from "../../core/report/facts.js";
import { didYouMean } from "../../core/suggest.js";
import { parseDollars, parseTokens } from "../../team/budget.js";
import { chosenRun } from "../chosen-run.js";
import { type ForegroundOptions, followRun } from "../foreground.js";
import { type Invocation, report } from "../invocation.js";
import { cancelOnSignals, ensureRunner } from "../supervise.js";

type Budget = Invocation<ForegroundOptions & { cost?: string; tokens?: string }>;

function limitOf(
  flag: string,
  typed: string | undefined,
  parse: (text: string) => number | null,
): number | null | undefined {
  if (typed === undefined) return undefined;
  if (typed.toLowerCase() === "none") return null;
  const limit = parse(typed);
  if (limit) return limit;
  const message = `${flag} must be a number above zero, or none, but it is ${JSON.stringify(typed)}.`;
  throw usageError("bad_usage", message, "Write it like --cost 20 or --tokens 500k.");
}

function show(invocation: Budget, run: Run, taskId: string | undefined): number {
  const status = run.status();
  const tasks = status.tasks.filter(({ id, group, budget }) =>
    taskId === undefined ? budget : [id, group].includes(taskId.normalize()),
  );
  if (taskId !== undefined && tasks.length === 0) {
    const hint = didYouMean(
      taskId,
      status.tasks.map(({ id }) => id),
    );
    throw refusal(
      "unknown_task",
      `Run ${run.id} has no task "${taskId}".${hint}`,
      commandFor(status, "status"),
    );
  }
  const lines = [{ id: `Run ${run.id}`, budget: status.budget }, ...tasks].map(({ id, budget }) =>
    harmlessLine(`${id}: ${describeBudget(budget) || "no budget"}${budget?.spent ? " (spent)" : ""}`),
  );
  const json = {
    runId: run.id,
    budget: status.budget,
    tasks: tasks.map(({ id, budget }) => ({ id, budget })),
  };
  return report(invocation, json, ...lines);
}

export default async function budget(invocation: Budget): Promise<number> {
  const { args, options } = invocation;
  const cost = limitOf("--cost", options.cost, parseDollars);
  const tokens = limitOf("--tokens", options.tokens, parseTokens);
  const isChange = cost !== undefined || tokens !== undefined;
  const run = chosenRun(invocation, isChange ? "change" : "read");
  const queued = isChange ? await run.setBudget({ cost, tokens }, args[0]) : [];
  if (queued.length === 0) return show(invocation, run, args[0]);
  const cancelled = cancelOnSignals();
  await ensureRunner(run, options);
  return followRun(run, invocation, cancelled, true);
}

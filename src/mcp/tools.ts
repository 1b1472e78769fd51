import * as z from "zod/mini";
import { childReport, nameChild, questionReport } from "../broker/child-report.js";
import { ownChild, ownChildId } from "../broker/own-child.js";
import type { HoldOutcome } from "../broker/worker-api.js";
import { describeDecision, type WorkerClient } from "../broker/worker-client.js";
import { takesNewWork } from "../core/child-work.js";
import { refusal } from "../core/errors.js";
import { quoteCommand } from "../core/quote.js";
import { hasEnded } from "../core/select.js";
import { APPROVAL_MODES, type Command } from "../core/team.js";
import { actsOfHeld } from "../effects/held-acts.js";
import { StoredSpecs } from "../effects/stored-specs.js";
import { RunStore } from "../journal/store.js";

export interface Tool<Input extends z.ZodMiniObject = z.ZodMiniObject> {
  description: string;
  input: Input;
  /** Gives the text for the model, and throws to refuse. */
  call(worker: WorkerClient, input: z.infer<Input>): Promise<string>;
}

function tool<Shape extends z.core.$ZodShape>(
  description: string,
  shape: Shape,
  call: Tool<z.ZodMiniObject<Shape>>["call"],
): Tool {
  return { description, input: z.strictObject(shape), call } as Tool;
}

function described<Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema {
  z.globalRegistry.add(schema, { description });
  return schema;
}

const text = (description: string) => described(z.string(), description);

function requireApproved(outcome: HoldOutcome): string {
  if (outcome.status === "approved") return describeDecision(outcome);
  throw refusal("not_approved", describeDecision(outcome), "Do not do it, in this way or another.");
}

type Commands = {
  run?: Command | null | undefined;
  check?: Command | undefined;
  cwd: string;
};

/**
 * Holds a child's commands for approval. An agent may call these tools without permission, so it could otherwise use a
 * child to get round the approval of its shell calls.
 */
async function clearCommands(worker: WorkerClient, id: string, { run, check, cwd }: Commands): Promise<void> {
  const written = (command: Command): string =>
    typeof command === "string" ? command : quoteCommand(command);
  const lines = [...(run ? [written(run)] : []), ...(check ? ["Its check:", written(check)] : [])];
  if (lines.length === 0 || !(await worker.ownTask()).isAgent) return;
  const input = [`Child task ${JSON.stringify(id)}, in ${cwd}:`, ...lines].join("\n");
  const commands = [run, check].filter((command) => command !== undefined && command !== null);
  const readActs = () => actsOfHeld(worker.address, commands, cwd);
  requireApproved(
    await worker.hold({
      key: null,
      effect: "external",
      summary: "Run a command as a child task",
      input,
      readActs,
    }),
  );
}

async function add(worker: WorkerClient, id: string, task: Commands): Promise<string> {
  const known = await ownChild(worker.address, id);
  // No request is sent for a child that only has to be found. The child could fail meanwhile, and the request would
  // then start the new work without approval.
  const starts = !known || takesNewWork(known, task);
  if (starts) await clearCommands(worker, id, task);
  const added = starts
    ? await worker.request("add-child", { id, task })
    : { id: known.plan.id, created: false };
  const news = !added.created ? "was added before" : known ? "runs again, with the new work" : "is added";
  return `${nameChild(added.id, id)} ${news}. Call wait for its result.`;
}

async function retry(worker: WorkerClient, name: string): Promise<string> {
  const child = await ownChild(worker.address, name);
  if (!child)
    throw refusal("not_a_child", `You have no child task ${name}.`, "Retry only tasks that you added.");
  const { id } = child.plan;
  if (!hasEnded(child)) throw refusal("task_live", `Task ${id} has not ended.`, "Call wait for it.");
  if (child.phase === "succeeded" && !child.stale)
    throw refusal("task_succeeded", `Task ${id} has succeeded.`, "Add more work under another id.");
  const { work, check, cwd } = new StoredSpecs(new RunStore(worker.address.runDir)).of(id);
  const run = work.kind === "agent" ? null : work.run;
  await clearCommands(worker, name, { run, check: check?.run, cwd });
  await worker.request("retry", { task: id, force: false });
  return `${nameChild(id, name)} runs again. Call wait for its result.`;
}

async function wait(worker: WorkerClient, id: string): Promise<string> {
  const { questions } = await worker.request("await-child", { id });
  const { address } = worker;
  if (questions.length === 0) return childReport(address.runDir, [(await ownChildId(address, id)) ?? id]);
  return questionReport(questions, `call wait for ${JSON.stringify(id)} again, since it has not ended`);
}

/** The tools by name. Children start in `cwd`. */
export function workerTools(cwd: string): Record<string, Tool> {
  return {
    note: tool(
      "Report progress. The operator sees it, and so do you if your task is interrupted and resumed.",
      { text: text("What is done so far.") },
      (worker, note) => worker.request("note", note).then(() => "Noted."),
    ),
    ask: tool(
      "Ask your parent task or the operator a question, and wait for the answer.",
      { text: text("The question, with all that is needed to answer it.") },
      async (worker, question) => (await worker.ask(question.text)).answer,
    ),
    hold: tool(
      "Ask the operator to approve a step, and wait for the decision. It runs nothing. An error means: do not take the step.",
      {
        key: text("Names the step. The same key gets the same decision again."),
        summary: text("Exactly what you will do."),
        effect: z.optional(
          described(z.enum(["edit", "external"]), "edit if it only changes the project's files."),
        ),
      },
      async (worker, { key, summary, effect = "external" }) =>
        requireApproved(
          await worker.hold({
            key,
            effect,
            summary,
            input: summary,
            readActs: () => actsOfHeld(worker.address, [], cwd),
          }),
        ),
    ),
    add: tool(
      "Start a child task: a coding agent with a prompt, or a shell command, which may need approval. It does not wait for the child. Adding an id again starts no second child, but a child that did not succeed takes other work that way.",
      {
        id: text("A short name that none of your other children has."),
        agent: z.optional(text("The coding agent, such as claude, codex or pi.")),
        prompt: z.optional(text("What the agent is to do. It sees nothing of your conversation.")),
        run: z.optional(text("A shell command, in place of agent and prompt.")),
        check: z.optional(text("A shell command that must succeed for the child to. It may need approval.")),
        needs: z.optional(described(z.array(z.string()), "Your other children that must succeed first.")),
        timeout: z.optional(text("How long it may take, such as 10m.")),
        worktree: z.optional(described(z.boolean(), "Work in a git worktree and branch of its own.")),
        optional: z.optional(described(z.boolean(), "Its failure does not fail the run.")),
        approvalMode: z.optional(described(z.enum(APPROVAL_MODES), "Never looser than your own.")),
      },
      (worker, { id, ...keys }) => add(worker, id, { ...keys, cwd }),
    ),
    wait: tool(
      "Wait until one of your child tasks has ended, and get its result. It returns early when a child has a question.",
      { id: text("The id that you gave to add.") },
      (worker, { id }) => wait(worker, id),
    ),
    retry: tool(
      "Run a child task that did not succeed again, with the same work. A shell command may need approval again. It does not wait for the child.",
      { id: text("The id that you gave to add.") },
      (worker, { id }) => retry(worker, id),
    ),
    answer: tool(
      "Answer a question that one of your child tasks has asked.",
      { id: text("The question's id, such as q1."), text: text("The answer.") },
      (worker, answer) => worker.request("answer", answer).then(() => "Answered."),
    ),
    done: tool(
      "Report that your task has succeeded. You are stopped at once, so call it last.",
      { result: z.optional(text("The task's result, for whoever waits for it.")) },
      (worker, { result = null }) => worker.request("done", { result }).then(() => "Done."),
    ),
  };
}

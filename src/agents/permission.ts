import { type HoldOutcome, NOBODY_ANSWERS } from "../broker/worker-api.js";
import { messageOf } from "../core/errors.js";
import type { Hook } from "./agent-hooks.js";
import { noteFolder } from "./call-notes.js";
import { holdRequestFor } from "./hold-request.js";
import { textAt } from "./json.js";
import { screen, takePass } from "./screening.js";
import { STEERING_HEAD } from "./steering.js";
import { callOf, inputOf } from "./tool-call.js";

type Decision = { behavior: "allow" } | { behavior: "deny"; message: string };

const REFUSALS: Record<Exclude<HoldOutcome["status"], "approved">, string> = {
  denied: "The operator denied this call.",
  expired: "Nobody approved this call in time.",
  cancelled: "This call was cancelled before anyone approved it.",
  superseded: "The operator sent a message instead of approving this call.",
};

/** The hook that runs before each tool call, whether or not the agent would ask about it. */
export const SCREENING_EVENT = "PreToolUse";

function replyWith(decision: Decision): string {
  return JSON.stringify({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } });
}

function refuse(event: string, message: string): string {
  if (event !== SCREENING_EVENT) return replyWith({ behavior: "deny", message });
  const refusal = { permissionDecision: "deny", permissionDecisionReason: message };
  return JSON.stringify({ hookSpecificOutput: { hookEventName: event, ...refusal } });
}

export function refuseOver(event: string, error: unknown): string {
  return refuse(event, `paneward could not ask for approval: ${messageOf(error)}`);
}

export function steeringText(messages: string[]): string {
  return messages.map((message) => STEERING_HEAD + message).join("\n\n");
}

async function replyTo(
  { event }: Hook,
  { status, reason, by }: HoldOutcome,
  takeSteering: () => Promise<string[]>,
): Promise<string> {
  if (status === "approved") return replyWith({ behavior: "allow" });
  if (by) return refuse(event, `paneward denied this call. ${reason}`);
  // No hook follows a refused call, so the message that replaced it has to come with the refusal.
  const steering = status === "superseded" ? steeringText(await takeSteering()) : "";
  const message = [REFUSALS[status], reason && `Reason: ${reason}`, steering].filter(Boolean).join("\n");
  return refuse(event, message);
}

/** A question is for a person to answer, and approving it would answer nothing. */
async function replyToQuestion({ event, input, plan, session, api }: Hook, reason: string): Promise<string> {
  if (await api.askInDialog(textAt(input, "tool_input.questions.0.question")?.slice(0, 1000) ?? reason))
    return refuse(event, `${NOBODY_ANSWERS.message} ${NOBODY_ANSWERS.remedy}`);
  if (!plan.interactive) {
    return replyWith({ behavior: "deny", message: "Nobody is at this terminal. Use paneward's `ask` tool." });
  }
  // The question counts as a reply, and is reported as one first. If the reply were learned later from the transcript,
  // it would be taken for the end of the dialog.
  await api.signal(session.sessionId, { kind: "replied" });
  await api.signal(session.sessionId, { kind: "dialog", reason });
  return "";
}

/** Gives no answer for a call that no deny rule is against, which leaves the call to the agent's own checks. */
export async function decideScreening(hook: Hook, takeSteering: () => Promise<string[]>): Promise<string> {
  noteFolder(hook);
  const outcome = await screen(hook);
  return outcome ? replyTo(hook, outcome, takeSteering) : "";
}

export async function decidePermission(hook: Hook, takeSteering: () => Promise<string[]>): Promise<string> {
  const { input, api, agent } = hook;
  const call = callOf(input);
  if (takePass(hook)) return replyWith({ behavior: "allow" });
  const request = holdRequestFor(hook);
  if (request === null) {
    const outcome = await screen(hook);
    return outcome ? replyTo(hook, outcome, takeSteering) : replyWith({ behavior: "allow" });
  }
  if (call.tool === agent.question?.tool) return replyToQuestion(hook, agent.question.reason);
  const decided = new AbortController();
  try {
    const inDialog = agent.ownAnswer?.(hook, call, decided.signal);
    const answer = await Promise.race([api.hold(request), ...(inDialog ? [inDialog] : [])]);
    if (answer === null) return "";
    if (typeof answer !== "boolean") return await replyTo(hook, answer, takeSteering);
    await api.answeredInDialog(inputOf(call), answer);
    return "";
  } finally {
    decided.abort();
  }
}

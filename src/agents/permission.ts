import type { HoldOutcome } from "../broker/worker-api.js";
import { messageOf } from "../core/errors.js";
import type { Hook } from "./agent-hooks.js";
import { holdRequestFor } from "./hold-request.js";
import { STEERING_HEAD } from "./steering.js";
import { callOf, inputOf } from "./tool-call.js";

type Decision = { behavior: "allow" } | { behavior: "deny"; message: string };

const REFUSALS: Record<Exclude<HoldOutcome["status"], "approved">, string> = {
  denied: "The operator denied this call.",
  expired: "Nobody approved this call in time.",
  cancelled: "This call was cancelled before anyone approved it.",
  superseded: "The operator sent a message instead of approving this call.",
};

function replyWith(decision: Decision): string {
  return JSON.stringify({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } });
}

export function refuseOver(error: unknown): string {
  return replyWith({ behavior: "deny", message: `paneward could not ask for approval: ${messageOf(error)}` });
}

export function steeringText(messages: string[]): string {
  return messages.map((message) => STEERING_HEAD + message).join("\n\n");
}

async function replyTo(
  { status, reason }: HoldOutcome,
  takeSteering: () => Promise<string[]>,
): Promise<string> {
  if (status === "approved") return replyWith({ behavior: "allow" });
  // No hook follows a refused call, so the message that replaced it has to come with the refusal.
  const steering = status === "superseded" ? steeringText(await takeSteering()) : "";
  const message = [REFUSALS[status], reason && `Reason: ${reason}`, steering].filter(Boolean).join("\n");
  return replyWith({ behavior: "deny", message });
}

/** A question is for a person to answer, and approving it would answer nothing. */
async function replyToQuestion({ plan, session, api }: Hook, reason: string): Promise<string> {
  if (!plan.interactive) {
    return replyWith({ behavior: "deny", message: "Nobody is at this terminal. Use paneward's `ask` tool." });
  }
  // The question is a reply. Were that heard of later, from the transcript, it would count as the end of the dialog.
  await api.signal(session.sessionId, { kind: "replied" });
  await api.signal(session.sessionId, { kind: "dialog", reason });
  return "";
}

export async function decidePermission(hook: Hook, takeSteering: () => Promise<string[]>): Promise<string> {
  const { input, plan, api, agent } = hook;
  const call = callOf(input);
  const request = holdRequestFor(call, plan);
  if (request === null) return replyWith({ behavior: "allow" });
  if (call.tool === agent.question?.tool) return replyToQuestion(hook, agent.question.reason);
  const decided = new AbortController();
  try {
    const inDialog = agent.ownAnswer?.(hook, call, decided.signal);
    const answer = await Promise.race([api.hold(request), ...(inDialog ? [inDialog] : [])]);
    if (answer === null) return "";
    if (typeof answer !== "boolean") return await replyTo(answer, takeSteering);
    await api.answeredInDialog(inputOf(call), answer);
    return "";
  } finally {
    decided.abort();
  }
}

import * as z from "zod/mini";
import { acts } from "../rules/acts.js";
import { identity, maybe } from "./shapes.js";

const byId = () => z.object({ id: z.string() });

/** Events about held calls, questions, steering messages and waits for children. */
export const inboxEvents = {
  "approval.requested": () =>
    z.object({
      id: z.string(),
      key: z.string(),
      digest: z.string(),
      effect: z.enum(["edit", "external"]),
      summary: z.string(),
      input: z.string(),
      inputFile: maybe(z.string()),
      expiresAtMs: z.number(),
      /** The id of an approved call that this call repeats, because nobody knows how the earlier command ended. */
      repeats: maybe(z.string()),
      /** A deny rule that may forbid the call. The call's text alone does not settle that. */
      suspect: maybe(z.string()),
      /** What the call does. Kept for a call that has to wait, so that rules added meanwhile can be applied to it. */
      acts: maybe(acts()),
    }),
  /** A later attempt waits for the same call or question, or the same attempt waits again. */
  "inbox.joined": byId,
  /** No process waits for the call or question any more. It stays pending, in case a worker asks again. */
  "inbox.left": byId,
  /** The worker has been given the decision, the answer or the message, in reply to the request `to`. */
  "inbox.delivered": () => z.object({ id: z.string(), to: maybe(z.string()) }),
  "approval.decided": () =>
    z.object({
      id: z.string(),
      status: z.enum(["approved", "denied", "expired", "cancelled", "superseded"]),
      by: z.string(),
      reason: maybe(z.string()),
      /** The deny rule, or the allow rules, that decided the call. */
      rules: z.optional(z.array(z.string())),
    }),
  "approval.claimed": () => z.object({ id: z.string(), claimer: identity() }),
  "approval.executed": () => z.object({ id: z.string(), exitCode: z.int() }),
  "question.asked": () => z.object({ id: z.string(), text: z.string() }),
  /** A null answer withdraws the question. */
  "question.answered": () => z.object({ id: z.string(), answer: z.nullable(z.string()), by: z.string() }),
  /** A child's question has been put to its parent. The event belongs to the parent's attempt. */
  "question.relayed": () => z.object({ id: z.string(), child: z.string() }),
  "message.sent": () => z.object({ id: z.string(), text: z.string(), by: z.string() }),
  "child.awaited": () => z.object({ child: z.string() }),
  /**
   * The parent has stopped waiting for the child. With `ended`, the parent has the child's outcome.
   * Otherwise the parent has something else to do first.
   */
  "child.returned": () => z.object({ child: z.string(), ended: z.boolean() }),
};

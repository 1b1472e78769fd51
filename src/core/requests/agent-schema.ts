import * as z from "zod/mini";
import { errorClass, maybe, session, usage } from "../events/shapes.js";

const sessionId = () => z.nullable(z.string());

const answer = () =>
  z.object({
    text: z.string(),
    backgroundTasks: z.int(),
    wait: maybe(z.object({ reason: z.string(), remedy: z.nullable(z.string()) })),
  });

const agentSignal = () =>
  z.union([
    z.extend(session(), { kind: z.enum(["session", "switched"]) }),
    z.object({ kind: z.enum(["working", "replied", "typed", "interrupted"]) }),
    z.extend(answer(), { kind: z.literal("turn-ended"), turn: z.int() }),
    z.object({ kind: z.literal("dialog"), reason: z.string() }),
    z.object({ kind: z.literal("usage"), usage: usage(), calls: z.optional(z.int()) }),
    z.object({
      kind: z.literal("failed"),
      failure: z.object({
        errorClass: z.nullable(errorClass()),
        message: z.string(),
        retryAtMs: z.nullable(z.number()),
      }),
    }),
  ]);

/** What an agent's hooks tell their run. */
export const agentRequests = {
  signal: () => z.object({ sessionId: sessionId(), signal: agentSignal() }),
  /** Asks whether the budgets allow the agent's next move: a model call, a tool call, or one that is not known. */
  spend: () => z.object({ next: z.enum(["call", "tool", "unknown"]) }),
  /**
   * `provisional` means that another hook may still continue the turn. If no hook does, a `turn-ended` signal follows.
   */
  "end-turn": () => z.extend(answer(), { sessionId: sessionId(), provisional: maybe(z.boolean()) }),
};

import * as z from "zod/mini";
import { errorClass, session, usage } from "../events/shapes.js";

const sessionId = () => z.nullable(z.string());

const agentSignal = () =>
  z.union([
    z.extend(session(), { kind: z.literal("session") }),
    z.object({ kind: z.enum(["working", "replied", "typed", "interrupted"]) }),
    z.object({ kind: z.literal("dialog"), reason: z.string() }),
    z.object({ kind: z.literal("usage"), usage: usage() }),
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
  "end-turn": () => z.object({ sessionId: sessionId(), text: z.string(), backgroundTasks: z.int() }),
};

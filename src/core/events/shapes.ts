import * as z from "zod/mini";
import { APPROVAL_MODES, ERROR_CLASSES } from "../team.js";

// Schemas are made on first use: most commands meet only a few event types, and start-up time counts.

export const maybe = <T extends z.ZodMiniType>(schema: T) => z.optional(z.nullable(schema));

export const none = () => z.object({});

export const problem = () => z.object({ code: z.string(), message: z.string(), remedy: z.string() });

export const identity = () => z.object({ pid: z.int(), startTime: z.string(), boot: z.string() });

export const errorClass = () => z.enum(ERROR_CLASSES);

export const approvalMode = () => z.enum(APPROVAL_MODES);

export const usage = () =>
  z.object({
    inputTokens: z.number(),
    outputTokens: z.number(),
    cachedTokens: z.number(),
    costUsd: z.nullable(z.number()),
    estimated: z.optional(z.boolean()),
    unpriced: z.optional(z.array(z.string())),
  });

export const budget = () => z.object({ cost: z.optional(z.number()), tokens: z.optional(z.number()) });

export const session = () => z.object({ sessionId: z.string(), recordFile: z.nullable(z.string()) });

export const pane = () =>
  z.object({
    id: z.string(),
    server: z.string(),
    data: z.optional(z.record(z.string(), z.union([z.string(), z.number()]))),
    attachCommand: z.optional(z.string()),
  });

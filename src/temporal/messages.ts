import * as z from "zod/mini";
import { approvalMode } from "../core/events/shapes.js";
import { BUILT_IN_AGENTS, ERROR_CLASSES, LOSS_POLICIES } from "../core/team.js";

// What the runner and a serving machine tell each other through Temporal.

export const WORKFLOW_TYPE = "panewardTask";
export const PROTOCOL = 1;

/** A server takes 2 MiB in one payload unless it is set up otherwise. */
export const PAYLOAD_BYTES = 1536 * 1024;

const words = z.array(z.string());
const command = z.union([z.string(), words]);
const variables = z.record(z.string(), z.string());

const agentDefinition = z.object({
  adapter: z.enum([...BUILT_IN_AGENTS, "acp", "command"]),
  command: z.nullable(command),
  resume: z.nullable(command),
  preflight: z.nullable(command),
  model: z.optional(z.string()),
  args: words,
  env: variables,
  errors: z.partialRecord(z.enum(ERROR_CLASSES), words),
  roles: variables,
});

const agentWork = z.object({
  kind: z.literal("agent"),
  tiers: words,
  prompt: z.string(),
  model: z.nullable(z.string()),
  role: z.nullable(z.string()),
  maxTurns: z.nullable(z.int()),
  args: words,
});

const recovery = z.object({
  maxAttempts: z.int(),
  backoffMs: z.array(z.number()),
  cohortSize: z.int(),
  cohortWindowMs: z.number(),
  cooldownMs: z.number(),
  maxWaitMs: z.number(),
});

/** Where a task ran: the machine, the queue that only it takes from, and its run there. */
const home = z.object({ machine: z.string(), queue: z.string(), runId: z.string(), taskId: z.string() });

export const orderSchema = z.object({
  protocol: z.literal(PROTOCOL),
  taskId: z.string(),
  work: z.union([z.object({ kind: z.literal("command"), run: command }), agentWork]),
  /** Each key becomes the name of a file. */
  results: z.record(z.string().check(z.regex(/^(?!\.\.?$)[^/\0]+$/)), z.string()),
  agents: z.record(z.string(), agentDefinition),
  /** The team's folder on the runner's machine. Paths within it map to the same paths within `serve`'s folder. */
  baseDir: z.string(),
  cwd: z.string(),
  env: variables,
  timeoutMs: z.nullable(z.number()),
  worktree: z.boolean(),
  settings: z.object({
    visible: z.boolean(),
    tty: z.boolean(),
    keepChildren: z.boolean(),
    rerun: z.boolean(),
    onSurfaceLoss: z.enum(LOSS_POLICIES),
    approvalMode: z.nullable(approvalMode()),
    retries: z.int(),
    shell: z.optional(z.array(z.string())),
    graceMs: z.optional(z.number()),
    result: z.optional(z.literal("stdout")),
  }),
  ownCwd: z.boolean(),
  policy: z.optional(
    z.object({
      recovery,
      expireAfterMs: z.number(),
      rules: z.optional(z.object({ allow: z.array(z.string()), deny: z.array(z.string()) })),
      unattended: z.optional(z.boolean()),
    }),
  ),
  /** How long a machine may be silent. */
  silenceMs: z.number(),
  parent: z.nullable(home),
});

/** A heartbeat's details. */
export const progressSchema = z.object({
  home,
  note: z.optional(z.string()),
  /** `note` repeats this, for a runner whose version does not read `waiting`. */
  waiting: z.optional(z.object({ message: z.string(), remedy: z.string() })),
  log: z.object({ offset: z.int(), text: z.string() }),
});

export const endingSchema = z.extend(progressSchema, {
  state: z.enum(["completed", "failed", "stopped", "blocked"]),
  message: z.optional(z.string()),
  exitCode: z.optional(z.int()),
  output: z.optional(z.string()),
});

export type Order = z.infer<typeof orderSchema>;
export type Home = z.infer<typeof home>;
export type Progress = z.infer<typeof progressSchema>;
export type Ending = z.infer<typeof endingSchema>;

export interface Activities {
  runTask(order: Order): Promise<Ending>;
}

export function sizeOf(payload: Order | Ending): number {
  return Buffer.byteLength(JSON.stringify(payload));
}

/**
 * Cuts an ending's output to fit a payload. JSON can make a result six times its size, so even a result within
 * paneward's own limit may be too large.
 */
export function fitted(ending: Ending): Ending {
  const { output = "" } = ending;
  let fit = ending;
  for (let kept = output.length; kept > 0 && sizeOf(fit) > PAYLOAD_BYTES; ) {
    kept = Math.floor(kept * 0.8);
    const notice = `[paneward: cut here to fit through Temporal; all of it is on ${ending.home.machine}]`;
    fit = { ...ending, output: `${output.slice(0, kept)}\n${notice}` };
  }
  return fit;
}

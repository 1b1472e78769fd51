import * as z from "zod/mini";
import { refusal } from "../errors.js";
import { approvalMode, identity, maybe, none } from "../events/shapes.js";
import { acts } from "../rules/acts.js";
import type { Call, ProcessIdentity } from "../state.js";
import type { ApprovalMode } from "../team.js";
import { agentRequests } from "./agent-schema.js";

const byId = () => z.object({ id: z.string() });
const withText = () => z.object({ text: z.string() });

/** What only the live attempt's worker may ask. */
export const workerRequests = {
  note: withText,
  done: () => z.object({ result: maybe(z.string()) }),
  hold: () =>
    z.object({
      key: z.nullable(z.string()),
      effect: z.enum(["edit", "external"]),
      summary: z.string(),
      input: z.string(),
      /** The id of an approved call. The process that claimed the call has died without recording an outcome. */
      abandoned: maybe(z.string()),
      /** The caller can send the call's `acts`, if the reply asks for them. */
      readable: maybe(z.boolean()),
      acts: maybe(acts()),
      /** The agent would run this call without asking, so the call is recorded only if a deny rule may forbid it. */
      unasked: maybe(z.boolean()),
      /** The caller cannot wait, so a new call is recorded only if it is decided at once. */
      ifDecided: maybe(z.boolean()),
    }),
  "await-call": byId,
  claim: () => z.object({ id: z.string(), claimer: identity() }),
  executed: () => z.object({ id: z.string(), exitCode: z.int() }),
  "dialog-answered": () => z.object({ input: z.string(), approved: z.boolean() }),
  ask: withText,
  /** An agent is about to ask in its own UI. */
  "ask-in-dialog": withText,
  "await-answer": byId,
  inbox: none,
  "add-child": () => z.object({ id: z.string(), task: z.record(z.string(), z.unknown()) }),
  /** A question from any child also ends the wait. Each question does so only once. */
  "await-child": byId,
  /** The process that was waiting for children has gone. */
  "stop-waiting": none,
  ...agentRequests,
};

/** The operator's requests. A worker may make only a few of them, and only about its own children. */
export const operatorRequests = {
  cancel: () => z.object({ task: maybe(z.string()) }),
  retry: () => z.object({ task: z.string(), force: z.boolean() }),
  /** This is not a parameter of `retry`, because an older runner would ignore a parameter that it does not know. */
  "retry-tasks": () => z.object({ tasks: z.array(z.string()), force: z.boolean(), dependants: z.boolean() }),
  /** The caller's multiplexer variables say where panes go from then on. */
  unlock: () => z.object({ inside: z.nullable(z.string()), env: z.record(z.string(), z.string()) }),
  decide: () =>
    z.object({ id: z.string(), approve: z.boolean(), always: maybe(z.boolean()), reason: maybe(z.string()) }),
  /** Decides all of the calls, or none. `like` lists allow rules to add to the run. */
  "decide-calls": () =>
    z.object({
      ids: z.array(z.string()),
      approve: z.boolean(),
      always: maybe(z.boolean()),
      reason: maybe(z.string()),
      like: z.array(z.string()),
    }),
  unattended: none,
  mode: () => z.object({ mode: z.nullable(approvalMode()), task: maybe(z.string()) }),
  /** Changes the limits that are given. Null removes a limit. Without `task`, the run's budget is changed. */
  budget: () =>
    z.object({
      task: maybe(z.string()),
      cost: maybe(z.number().check(z.positive())),
      tokens: maybe(z.int().check(z.positive())),
    }),
  answer: () => z.object({ id: z.string(), text: z.string() }),
  steer: () => z.object({ task: z.string(), text: z.string() }),
  "add-task": () => z.object({ id: z.string(), task: z.record(z.string(), z.unknown()) }),
  /** Queues an ended task again, under a new definition. */
  respawn: () => z.object({ id: z.string(), task: z.record(z.string(), z.unknown()) }),
  seal: none,
  /** With `move`, a live headless agent is stopped, and goes on in its own UI. */
  open: () => z.object({ task: z.string(), move: z.boolean() }),
  revise: () =>
    z.object({ task: z.string(), text: z.string(), afterAttempt: z.int(), dependants: maybe(z.boolean()) }),
  finish: () => z.object({ task: z.string() }),
};

const allRequests = { ...workerRequests, ...operatorRequests };

export type Method = keyof typeof allRequests;
export type WorkerMethod = keyof typeof workerRequests;
export type OperatorMethod = keyof typeof operatorRequests;
export type Params<M extends Method> = z.infer<ReturnType<(typeof allRequests)[M]>>;

export interface ChildQuestion {
  id: string;
  taskId: string;
  text: string;
}

export interface HeldCall {
  id: string;
  status: Call["status"];
  repeats: string | null;
}

interface TypedReplies {
  /** `unread` asks for the call again, with its `acts`. */
  hold: HeldCall | { status: "unread" } | { status: "unopposed" } | { status: "undecided" };
  /** `by` comes with a denial that is no person's. */
  "await-call": {
    id: string;
    status: Exclude<Call["status"], "pending">;
    reason: string | null;
    by?: string;
  };
  claim:
    | { state: "yours" }
    | { state: "taken"; claimer: ProcessIdentity }
    | { state: "executed"; exitCode: number };
  ask: { id: string };
  "ask-in-dialog": { unattended: boolean };
  "await-answer": { answer: string | null; unattended?: true };
  inbox: { messages: string[] };
  "add-child": { id: string; created: boolean };
  /** With no questions, the child has ended. */
  "await-child": { questions: ChildQuestion[] };
  /** What the agent must take as its next turn: steering messages, children's outcomes, or their questions. */
  "end-turn": { messages: string[]; children: string[]; questions?: ChildQuestion[] };
  /** The tasks that were queued again, or that are being stopped in order to run again. */
  "retry-tasks": { tasks: string[] };
  spend: { allowed: boolean };
  /** The tasks that the budget had stopped, and that are queued again. */
  budget: { tasks: string[] };
  unlock: { wasLockedOut: boolean };
  decide: { id: string; taskId: string; status: Call["status"]; mode: ApprovalMode };
  "decide-calls": { decisions: TypedReplies["decide"][] };
  mode: { mode: ApprovalMode };
  "add-task": { id: string; created: boolean };
}

export type Reply<M extends Method> = M extends keyof TypedReplies ? TypedReplies[M] : Record<string, never>;

export interface Caller {
  /** The same on every resend of one request. */
  requestId: string;
  token: string | null;
  /** The operator's login name. */
  user: string;
}

export type Request<Methods extends Method = Method> = {
  [M in Methods]: Caller & { method: M; params: Params<M> };
}[Methods];

/** Gives a function that checks a request from outside, and throws when it is not one. */
export function createRequestParser(): (message: Record<string, unknown>) => Request {
  const schemas = new Map<string, z.ZodMiniType>();
  return (message) => {
    const { method } = message;
    const malformed = (fault: string) =>
      refusal(
        "bad_request",
        `The request is malformed: ${fault}.`,
        "Use the paneward command that the run put on PATH.",
      );
    if (typeof method !== "string" || !Object.hasOwn(allRequests, method))
      throw malformed("its method is unknown");
    const schema =
      schemas.get(method) ??
      z.object({
        requestId: z.string(),
        token: z.nullable(z.string()),
        user: z.string(),
        params: allRequests[method as Method](),
      });
    schemas.set(method, schema);
    const parsed = schema.safeParse(message);
    if (!parsed.success) throw malformed(`${parsed.error.issues[0]?.path.join(".")} is missing or wrong`);
    return { ...(parsed.data as object), method } as Request;
  };
}

/** The call or the question that a request waits for. */
export function awaitedBy(request: Request): string | null {
  return request.method === "await-call" || request.method === "await-answer" ? request.params.id : null;
}

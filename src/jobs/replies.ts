import * as z from "zod/mini";
import { codeOf, messageOf } from "../core/errors.js";
import { JOB_STATES } from "../core/events/jobs.js";
import type { Failure } from "../core/events/worker.js";
import { LIMITS } from "../core/limits.js";
import type { JobHandle, JobResult, StartError } from "./provider.js";
import { meansNoClearAnswer } from "./unclear-codes.js";

const LONGEST_LINK = 2048;
const MOST_LINKS = 32;
const LONGEST_MESSAGE = 2000;

/** A malformed optional field is dropped. Refusing the whole reply would lose the job's id. */
const detail = <T extends z.ZodMiniType>(schema: T) => z.catch(z.optional(schema), undefined);

const link = z.string().check(z.minLength(1), z.maxLength(LONGEST_LINK));
const cutTo = (length: number) =>
  z.pipe(
    z.string(),
    z.transform((text) => text.slice(0, length)),
  );

const handle = z.object({
  jobId: link,
  state: z.enum(JOB_STATES),
  url: detail(link),
  links: detail(z.record(link, link).check(z.refine((links) => Object.keys(links).length <= MOST_LINKS))),
  note: detail(cutTo(LIMITS.messageBytes / 4)),
  message: detail(cutTo(LONGEST_MESSAGE)),
  waiting: detail(
    z.object({
      message: cutTo(LIMITS.messageBytes / 4),
      remedy: detail(cutTo(LONGEST_MESSAGE)),
    }),
  ),
  exitCode: detail(z.int()),
  log: detail(z.object({ offset: z.int().check(z.nonnegative()), text: z.string() })),
});

const result = z.extend(handle, { output: z.nullish(z.string()) });

function check<T extends { jobId: string }>(
  schema: z.ZodMiniType<T>,
  method: string,
  reply: unknown,
  jobId: string | undefined,
): T {
  const parsed = schema.safeParse(reply);
  if (!parsed.success) {
    const field = parsed.error.issues[0]?.path[0];
    const fault = field === undefined ? "is no object" : `has no valid ${String(field)}`;
    // A bad reply can leave a start in doubt. The person who settles that needs the job's id, so the message has it.
    const named = jobId === undefined && link.safeParse((reply as { jobId?: unknown } | null)?.jobId).data;
    throw new Error(`The reply to ${method}() ${named ? `names job ${named}, but ` : ""}${fault}`);
  }
  if (jobId !== undefined && parsed.data.jobId !== jobId) {
    throw new Error(`The reply to ${method}() is about job ${parsed.data.jobId}, not ${jobId}`);
  }
  return parsed.data;
}

/** Throws unless the reply is a valid handle. With `jobId`, the handle must be for that job. */
export function checkHandle(method: string, reply: unknown, jobId?: string): JobHandle {
  return check(handle, method, reply, jobId);
}

export function checkResult(reply: unknown, jobId: string): JobResult {
  const { output, ...rest } = check(result, "result", reply, jobId);
  return { ...rest, output: output ?? undefined };
}

/** An error's message as a sentence of bounded length. */
export function reasonOf(error: unknown): string {
  const text = messageOf(error).trim() || "No reason given";
  return text.slice(0, LONGEST_MESSAGE).replace(/(?<![.!?])$/, ".");
}

/** The failure that an error from `start` or `followUp` stands for, if it is a certain refusal. */
export function refusalOf(provider: string, error: unknown): Failure | null {
  const code = codeOf(error)?.slice(0, 100);
  const { inDoubt, blockingJobId, remedy } = Object(error) as Record<keyof StartError, unknown>;
  if (typeof inDoubt === "boolean" ? inDoubt : !code || meansNoClearAnswer(code)) return null;
  const blocker = code === "capacity" && blockingJobId ? String(blockingJobId).slice(0, LONGEST_LINK) : null;
  return {
    code: code || "job_refused",
    message: `${provider} refused the job: ${reasonOf(error)}${blocker ? ` Job ${blocker} is in the way.` : ""}`,
    remedy: typeof remedy === "string" ? remedy.slice(0, LONGEST_MESSAGE) : "",
    needsPerson: blocker !== null,
  };
}

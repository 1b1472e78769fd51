import * as z from "zod/mini";
import { once } from "../os/once.js";
import type { KeeperOp } from "./protocol.js";

const text = z.string();
const flag = z.boolean();
const anyObject = z.object({});
const variables = z.record(text, text);
const argv = z.array(text).check(z.minLength(1));
/** Processes that carry the marker are ended, so a short marker must not pass: it could match other programs. */
const marker = text.check(z.regex(/^pw[0-9a-f]{24}$/));

const key = { taskId: text, attempt: z.int() };
const view = z.object({ viewId: text, provider: text, pane: anyObject });
const spec = z.object({
  ...key,
  argv,
  cwd: text,
  env: variables,
  marker,
  stdinFile: z.nullable(text),
  stdoutFile: z.nullable(text),
  timeoutMs: z.nullable(z.number()),
  classifyWindowMs: z.number(),
});
const leader = z.nullable(z.object({ pid: z.int(), startTime: text, boot: text }));
const notice = z.object({ argv, cwd: text, env: variables, payload: anyObject });

/** Most runs use few of these, so each is built when it is first needed. */
const PARAMS: Record<KeeperOp, () => z.ZodMiniType> = {
  hello: once(() => z.object({ env: variables })),
  "expect-view": once(() => z.object({ viewId: text, deadlineMs: z.number() })),
  "drop-view": once(() => z.object({ viewId: text, linger: flag })),
  "last-key": once(() => z.object({ viewId: text })),
  start: once(() => z.object({ spec, view: z.nullable(view) })),
  show: once(() => z.object({ ...key, view })),
  stop: once(() => z.object({ ...key, outcome: text, keepChildren: flag, marker, leader })),
  "set-clock": once(() => z.object({ ...key, paused: flag })),
  claim: once(() => z.object({ ...key, lockFile: text })),
  step: once(() =>
    z.object({
      ...key,
      step: text,
      start: z.int(),
      marker,
      order: z.union([
        z.object({
          spec: z.object({
            argv,
            cwd: text,
            env: variables,
            timeoutMs: z.nullable(z.number()),
            problemFile: text,
          }),
        }),
        z.object({ leader, stop: flag }),
      ]),
    }),
  ),
  wait: once(() => z.object(key)),
  record: once(() => z.object({ events: z.array(z.object({ type: text, data: anyObject })) })),
  notify: once(() => notice),
  "last-words": once(() => z.object({ notice: z.nullable(notice), delayMs: z.number() })),
  shutdown: once(() => anyObject),
};

export function isWellFormed(op: unknown, params: unknown): op is KeeperOp {
  return (
    typeof op === "string" && Object.hasOwn(PARAMS, op) && PARAMS[op as KeeperOp]().safeParse(params).success
  );
}

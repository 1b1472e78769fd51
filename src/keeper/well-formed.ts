import type { JsonObject } from "../wire/lines.js";
import type { KeeperOp } from "./protocol.js";

// Written out by hand, because the keeper's bundle holds no schema library.

type Check = (value: unknown) => boolean;

const text: Check = (value) => typeof value === "string";
const flag: Check = (value) => typeof value === "boolean";
const number: Check = (value) => Number.isFinite(value);
const isObject = (value: unknown): value is JsonObject => typeof value === "object" && value !== null;
const variables: Check = (value) => isObject(value) && Object.values(value).every(text);
const argv: Check = (value) => Array.isArray(value) && value.length > 0 && value.every(text);
/** Processes are ended for carrying it, so a short one would match those of other programs. */
const marker: Check = (value) => typeof value === "string" && /^pw[0-9a-f]{24}$/.test(value);

function orNull(check: Check): Check {
  return (value) => value === null || check(value);
}

function fields(checks: Record<string, Check>): Check {
  return (value) => isObject(value) && Object.entries(checks).every(([name, check]) => check(value[name]));
}

const key = { taskId: text, attempt: Number.isInteger };
const view = fields({ viewId: text, provider: text, pane: isObject });
const spec = fields({
  ...key,
  argv,
  cwd: text,
  env: variables,
  marker,
  stdinFile: orNull(text),
  stdoutFile: orNull(text),
  timeoutMs: orNull(number),
  classifyWindowMs: number,
});
const leader = orNull(fields({ pid: Number.isInteger, startTime: text, boot: text }));

const notice = fields({ argv, cwd: text, env: variables, payload: isObject });
const event = fields({ type: text, data: isObject });

const PARAMS: Record<KeeperOp, Check> = {
  hello: fields({ env: variables }),
  "expect-view": fields({ viewId: text, deadlineMs: number }),
  "drop-view": fields({ viewId: text, linger: flag }),
  "last-key": fields({ viewId: text }),
  start: fields({ spec, view: orNull(view) }),
  show: fields({ ...key, view }),
  stop: fields({ ...key, outcome: text, keepChildren: flag, marker, leader }),
  "set-clock": fields({ ...key, paused: flag }),
  claim: fields({ ...key, lockFile: text }),
  wait: fields(key),
  record: fields({ events: (value) => Array.isArray(value) && value.every(event) }),
  notify: notice,
  "last-words": fields({ notice: orNull(notice), delayMs: number }),
  shutdown: isObject,
};

export function isWellFormed(op: unknown, params: unknown): op is KeeperOp {
  return typeof op === "string" && Object.hasOwn(PARAMS, op) && PARAMS[op as KeeperOp](params);
}

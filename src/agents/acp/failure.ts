import { messageOf } from "../../core/errors.js";
import type { ApiError } from "../classify.js";
import { at, numberAt, textAt } from "../json.js";

const AUTH_REQUIRED = -32000;

/** The agent's process cannot go on. */
export class Breakdown extends Error {
  readonly errorClass: ApiError["errorClass"];

  constructor(message: string, errorClass: ApiError["errorClass"] = null) {
    super(message);
    this.errorClass = errorClass;
  }
}

/** The protocol has no code for an API's errors. Agents give the HTTP status as the code, or in the text. */
export function apiErrorOf(error: unknown): ApiError {
  if (error instanceof Breakdown) return { message: error.message, errorClass: error.errorClass ?? null };
  const code = numberAt(error, "code") ?? 0;
  const details = textAt(error, "data") ?? textAt(error, "data.details") ?? textAt(error, "data.message");
  const message =
    details && !messageOf(error).includes(details) ? `${messageOf(error)}: ${details}` : messageOf(error);
  const status = code >= 400 && code < 600 ? code : Number(/^([45]\d\d) /.exec(details ?? "")?.[1]) || null;
  return { message, status, errorClass: at(error, "code") === AUTH_REQUIRED ? "auth" : null };
}

import { getSystemErrorMap } from "node:util";
import { native } from "./native.js";
import { once } from "./once.js";

const library = once(() => native().koffi.load(null));

/** A function of the C library, given by its prototype. It is looked up at its first call. */
export function libc<Args extends unknown[], Result = number>(prototype: string): (...args: Args) => Result {
  const bound = once(() => library().func(prototype));
  return (...args) => bound()(...args);
}

/** An error shaped like Node's own. `errno` defaults to that of the call which has just failed. */
export function systemError(call: string, errno: number = native().koffi.errno()): NodeJS.ErrnoException {
  const [code, text] = getSystemErrorMap().get(-errno) ?? [`E${errno}`, "unknown error"];
  return Object.assign(new Error(`${code}: ${text}, ${call}`), { code });
}

/** Returns a call's result. Throws if the result is -1, which means failure. */
export function checked(call: string, result: number): number {
  if (result === -1) throw systemError(call);
  return result;
}

// pi calls an event's handlers one after another, paneward's before the user's, and does not say when the last has
// returned. Only pi's extension runner knows that, so its methods are wrapped ("tapped").

import { at } from "../json.js";
import type { Pi } from "./api.js";

/** On this, `sdk-extension.ts` hands over pi's own modules. */
export const SDK_CHANNEL = "paneward:sdk";

type Method = (this: unknown, ...args: unknown[]) => Promise<unknown>;
type OnReturn = (first: unknown, result: unknown) => void;

/** pi loads extensions again on `/reload`, and only the newest tap must remain. */
const UNTAPPED = Symbol.for("paneward.untapped");

function tap(runner: Record<string, unknown>, name: string, onReturn: OnReturn): void {
  const current = runner[name] as (Method & { [UNTAPPED]?: Method }) | undefined;
  const method = current?.[UNTAPPED] ?? current;
  if (!method) return;
  const tapped: Method = async function (...args) {
    const result = await method.apply(this, args);
    onReturn(args[0], result);
    return result;
  };
  runner[name] = Object.assign(tapped, { [UNTAPPED]: method });
}

export interface RunnerTap {
  /**
   * Calls `then(true)` once all handlers of `event` have returned. If that cannot be seen, calls `then(false)` at once.
   */
  afterHandlers(event: unknown, then: (isCertain: boolean) => void): void;
}

export function tapRunner(pi: Pi, onInputSwallowed: () => void): RunnerTap {
  const waiting = new Map<unknown, () => void>();
  let isTapped = false;
  pi.events.on(SDK_CHANNEL, (sdk) => {
    const runner = (sdk as { ExtensionRunner?: { prototype: Record<string, unknown> } } | null)
      ?.ExtensionRunner;
    if (!runner) return;
    // The tap is trusted only once an event has been seen to pass through it.
    tap(runner.prototype, "emit", (event) => {
      isTapped = true;
      waiting.get(event)?.();
      waiting.delete(event);
    });
    tap(runner.prototype, "emitInput", (_text, result) => {
      if (at(result, "action") === "handled") onInputSwallowed();
    });
  });
  return {
    afterHandlers(event, then) {
      // `setImmediate` gives a message that a handler has sent the time to start pi's next run.
      if (isTapped) waiting.set(event, () => setImmediate(then, true));
      else setImmediate(then, false);
    },
  };
}

import { brokenInvariant } from "../core/errors.js";
import type { HeldCall, Params, Reply } from "../core/requests/schema.js";
import type { Acts } from "../core/rules/acts.js";
import { type AskOptions, ask, type BrokerAddress } from "./client.js";

/**
 * A call to hold. `readActs` works out what the call does. It is called only if the run asks, since it may have to load
 * a shell parser.
 */
export type CallToHold = Omit<Params<"hold">, "acts" | "readable"> & {
  readActs?: (() => Acts | Promise<Acts>) | undefined;
};

export async function submitCall(
  address: BrokerAddress,
  { readActs, ...call }: CallToHold,
  options?: AskOptions,
): Promise<Reply<"hold">> {
  const reply = await ask(address, "hold", { ...call, readable: readActs !== undefined }, options);
  return reply.status === "unread"
    ? ask(address, "hold", { ...call, acts: await readActs?.() }, options)
    : reply;
}

export async function holdCall(
  address: BrokerAddress,
  call: CallToHold,
  options?: AskOptions,
): Promise<HeldCall> {
  const reply = await submitCall(address, call, options);
  if ("id" in reply) return reply;
  throw brokenInvariant(`A held call was left ${reply.status}`);
}

/**
 * Checks a call that the agent did not ask permission for. Returns null if no deny rule is against the call. Otherwise
 * the call is held.
 */
export async function screenCall(address: BrokerAddress, call: CallToHold): Promise<HeldCall | null> {
  const reply = await submitCall(address, { ...call, unasked: true });
  if ("id" in reply) return reply;
  if (reply.status === "unopposed") return null;
  throw brokenInvariant(`A screened call was left ${reply.status}`);
}

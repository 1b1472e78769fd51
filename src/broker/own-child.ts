import { childNamed } from "../core/child-names.js";
import { codeOf } from "../core/errors.js";
import type { Task } from "../core/state.js";
import type { BrokerAddress } from "./client.js";

type Holder = Pick<BrokerAddress, "runDir" | "token">;

/** The child that a token's task calls `name`. Null if it has none, or the token is not live in that run. */
export async function ownChild({ runDir, token }: Holder, name: string): Promise<Task | null> {
  if (token === null) return null;
  // Loaded on use, because they bring all of the core with them.
  const [{ RunStore }, { requireWorker }] = await Promise.all([
    import("../journal/store.js"),
    import("../core/requests/index.js"),
  ]);
  const { state } = new RunStore(runDir);
  try {
    return childNamed(state, requireWorker(state, token).task, name) ?? null;
  } catch (error) {
    if (codeOf(error) === "token_refused") return null;
    throw error;
  }
}

export async function ownChildId(holder: Holder, name: string): Promise<string | null> {
  return (await ownChild(holder, name))?.plan.id ?? null;
}

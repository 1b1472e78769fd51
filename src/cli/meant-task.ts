import type { Run } from "../api/run.js";
import { ownChildId } from "../broker/own-child.js";
import type { Invocation } from "./invocation.js";

/** The id of the task that the caller means. To a parent, a name that it gave a child means that child. */
export async function meantTask({ env }: Invocation, run: Run, typed: string): Promise<string> {
  return (await ownChildId({ runDir: run.dir, token: env.PANEWARD_TOKEN ?? null }, typed)) ?? typed;
}

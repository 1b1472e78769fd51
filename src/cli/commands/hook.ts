import { text } from "node:stream/consumers";
import { runHook } from "../../agents/hook.js";
import { workerAddress } from "../../broker/client.js";
import { createHookApi } from "../../broker/hook-api.js";
import { EXIT, type Invocation, pour } from "../invocation.js";

/** The command that agents' hooks run. It is left out of the help, since nobody else has a use for it. */
export default async function hook({ env }: Invocation): Promise<number> {
  await pour(await runHook(await text(process.stdin), createHookApi(workerAddress(env)), env));
  return EXIT.success;
}

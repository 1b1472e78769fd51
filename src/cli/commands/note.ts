import { ask, workerAddress } from "../../broker/client.js";
import { type Invocation, report } from "../invocation.js";

export default async function note(invocation: Invocation): Promise<number> {
  await ask(workerAddress(invocation.env), "note", { text: invocation.args.join(" ") });
  return report(invocation, { ok: true });
}

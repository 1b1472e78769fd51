import { type Invocation, report } from "../invocation.js";
import { ownWorker } from "../own-worker.js";

export default async function inbox(invocation: Invocation): Promise<number> {
  const { messages } = await ownWorker(invocation).request("inbox", {});
  return report(invocation, { messages }, ...messages);
}

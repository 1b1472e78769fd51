import { workerAddress } from "../../broker/client.js";
import { serveMcp } from "../../mcp/server.js";
import { EXIT, type Invocation } from "../invocation.js";
import { tellOfNoRunner } from "../own-worker.js";

export default async function mcp(invocation: Invocation): Promise<number> {
  await serveMcp(workerAddress(invocation.env), invocation.cwd, () => tellOfNoRunner(invocation));
  return EXIT.success;
}

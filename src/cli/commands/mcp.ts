import { createRequire } from "node:module";
import { workerAddress } from "../../broker/client.js";
import type * as Server from "../../mcp/server.js";
import { ownProgram } from "../../os/own-programs.js";

import { EXIT, type Invocation } from "../invocation.js";
import { tellOfNoRunner } from "../own-worker.js";

export default async function mcp(invocation: Invocation): Promise<number> {
  // The MCP SDK is a quarter of all the code, which every other command would have to read at its start.
  const [, bundle] = ownProgram("mcp.cjs", invocation.env);
  const { serveMcp } = createRequire(import.meta.url)(bundle) as typeof Server;
  await serveMcp(workerAddress(invocation.env), invocation.cwd, () => tellOfNoRunner(invocation));
  return EXIT.success;
}

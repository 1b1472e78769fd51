import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import manifest from "../../package.json" with { type: "json" };
import type { BrokerAddress } from "../broker/client.js";
import { WorkerClient } from "../broker/worker-client.js";
import { messageOf, PanewardError } from "../core/errors.js";
import { workerTools } from "./tools.js";
import { boundedStdio } from "./transport.js";

/** Serves a worker's tools on stdio, until the client hangs up. */
export async function serveMcp(address: BrokerAddress, cwd: string, onWait: () => void): Promise<void> {
  const server = new McpServer({ name: "paneward", version: manifest.version });
  for (const [name, { description, input, call }] of Object.entries(workerTools(cwd))) {
    server.registerTool(name, { description, inputSchema: input }, async (args, { signal }) => {
      try {
        const text = await call(new WorkerClient(address, { signal, onWait }), args);
        return { content: [{ type: "text", text }] };
      } catch (error) {
        const text = error instanceof PanewardError ? `${error.message}\n${error.remedy}` : messageOf(error);
        return { content: [{ type: "text", text }], isError: true };
      }
    });
  }
  const hungUp = new Promise((resolve) =>
    process.stdin.once("end", resolve).once("close", resolve).on("error", resolve),
  );
  await server.connect(boundedStdio());
  await hungUp;
  // The transport does not notice the end of its input, and a call that waits would keep the process alive.
  await server.close();
}

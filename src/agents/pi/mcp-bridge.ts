import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Environment } from "../../core/team.js";
import { contentAt } from "../json.js";
import type { Plan } from "../plan.js";
import type { Pi } from "./api.js";

/** Offers paneward's MCP tools to a pi that has no MCP client, under the names that a newer one gives them. */
export async function bridgeTools(pi: Pi, plan: Plan): Promise<Client> {
  const [command = "", ...args] = [...plan.paneward, "mcp"];
  const client = new Client({ name: "paneward-pi", version: "1" });
  await client.connect(
    new StdioClientTransport({ command, args, env: process.env as Environment, stderr: "ignore" }),
  );
  for (const { name, description = "", inputSchema } of (await client.listTools()).tools) {
    pi.registerTool({
      name: `mcp__paneward__${name}`,
      label: `paneward ${name}`,
      description,
      parameters: inputSchema,
      async execute(_callId, input, signal) {
        const options = { signal, timeout: plan.patienceSeconds * 1000 };
        const answer = await client.callTool({ name, arguments: input }, undefined, options);
        const text = contentAt(answer, "content");
        if (answer.isError) throw new Error(text);
        return { content: [{ type: "text", text }], details: {} };
      },
    });
  }
  return client;
}

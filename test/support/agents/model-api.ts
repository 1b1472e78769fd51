import { once } from "node:events";
import { createServer } from "node:http";
import { text as readAll } from "node:stream/consumers";
import { dialectOf } from "./dialects.js";

export const say = (text) => ({ text });
export const refuse = (status, message = `Scripted ${status}.`, headers = {}) => ({
  status,
  message,
  headers,
});
/** A reply whose stream ends after its first event. */
export const cutShort = () => ({ text: "Never sent.", events: 1 });
/** A reply that never comes: the agent stays in mid-turn. */
export const never = () => new Promise(() => {});

/** A reply that comes when the test opens the gate. */
export function gate(reply) {
  let open = () => {};
  const promise = new Promise((resolve) => {
    open = () => resolve(reply);
  });
  return { promise, open };
}

export const inAnHour = () => Math.floor(Date.now() / 1000) + 3600;

/** A subscription's limit, which ends at `resetsAt` (epoch seconds). */
export const usageLimit = (resetsAt = inAnHour()) => ({
  ...refuse(429, "The usage limit has been reached.", {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-reset": String(resetsAt),
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
  }),
  resetsAt,
});

/** Calls the agent's own shell tool. `extra` is for Codex, whose tool also takes a request to leave its sandbox. */
export function shell(request, command, extra = {}) {
  if (request.tools.includes("exec_command"))
    return { tool: "exec_command", input: { cmd: command, ...extra } };
  const tool = request.tools.find((name) => /^(bash|run_shell_command)$/i.test(name));
  return { tool, input: { command } };
}

/** Several tool calls in one reply, in the formats that Gemini CLI, opencode and Qwen Code are given. */
export const together = (first, ...further) => ({ ...first, further });

/** For `shell`: Codex asks for approval only to leave its sandbox. */
export const UNSANDBOXED = { sandbox_permissions: "require_escalated", justification: "It must be done." };

/** Writes one line to a new file, with the agent's own tool for edits. */
export function writeLine(request, file, line) {
  const content = `${line}\n`;
  if (request.tools.includes("Write")) return { tool: "Write", input: { file_path: file, content } };
  if (request.tools.includes("write_file"))
    return { tool: "write_file", input: { file_path: file, content } };
  if (request.tools.includes("todowrite")) return { tool: "write", input: { filePath: file, content } };
  if (request.tools.includes("write")) return { tool: "write", input: { path: file, content } };
  return shell(
    request,
    `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${file}\n+${content}*** End Patch\nEND`,
  );
}

/** Calls one of paneward's MCP tools, by whatever name the agent gave it. */
export function panewardTool(request, name, input) {
  const tool = request.tools.find((offered) => offered.includes("paneward") && offered.endsWith(name));
  return tool ? { tool, input } : say(`No tool ${name} among ${request.tools.join(", ")}`);
}

/**
 * A model API on loopback. `script` gets each request of the conversation proper as
 * `{tools, texts, results, text, body}`, with its index, and gives (or promises) a reply.
 * Requests for a title never reach it.
 */
export async function startModelApi(script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const raw = await readAll(incoming).catch(() => null);
    const dialect = dialectOf(incoming.url);
    if (!dialect || !raw) return response.writeHead(404).end();
    const body = JSON.parse(raw);
    const seen = dialect.read(body);
    const request = { ...seen, text: [...seen.texts, ...seen.results].join("\n"), body };
    const isAside = request.tools.length === 0 || body.text?.format?.type === "json_schema";
    if (!isAside) requests.push(request);
    const reply = isAside ? say('{"title":"A title"}') : await script(request, requests.length - 1);
    if (reply.status) {
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      return response.end(JSON.stringify(dialect.error(reply)));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of dialect.write(reply, body).slice(0, reply.events)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

import type { Client, Listener } from "../acp/dialect.js";
import { at, listAt, numberAt, textAt } from "../json.js";
import { callOfModel, type ModelCall } from "../prices/model-call.js";
import type { Server } from "./server.js";

const KINDS: Record<string, string> = {
  bash: "execute",
  edit: "edit",
  read: "read",
  grep: "search",
  glob: "search",
  webfetch: "fetch",
  task: "think",
};

function callOf(message: unknown): ModelCall {
  const count = (name: string): number => numberAt(message, `tokens.${name}`) ?? 0;
  return {
    ...callOfModel(textAt(message, "modelID") ?? "unknown", textAt(message, "providerID")),
    input: count("input"),
    output: count("output") + count("reasoning"),
    cacheRead: count("cache.read"),
    cacheWrite: count("cache.write"),
    // A model whose price it does not know costs 0.
    costUsd: numberAt(message, "cost") || null,
  };
}

/** A subagent's request, in the form that the main agent's has over ACP. `input` is that of its tool. */
function toolCallOf(asked: unknown, input: unknown): object {
  const title = textAt(asked, "permission") ?? "";
  const patched = listAt(asked, "metadata.files").flatMap((file) => [
    at(file, "filePath"),
    at(file, "movePath"),
  ]);
  const paths = (patched.length > 0 ? patched : [at(asked, "metadata.filepath")]).filter(Boolean);
  return {
    toolCallId: textAt(asked, "id"),
    title,
    kind: KINDS[title] ?? "other",
    rawInput: { ...Object(input), ...Object(at(asked, "metadata")) },
    locations: paths.map((path) => ({ path })),
  };
}

export async function listen(server: Server, client: Client): Promise<Listener> {
  const { sessionId, signal } = client;
  const sinceMs = Date.now();
  const counted = new Set<string>();
  const count = (message: unknown): void => {
    const id = textAt(message, "id") ?? "";
    const finish = textAt(message, "finish");
    if (finish === null || counted.has(id) || (numberAt(message, "time.created") ?? 0) < sinceMs) return;
    counted.add(id);
    // A call is told of once its tools have run.
    client.spent(callOf(message), finish === "tool-calls" ? "call" : "unknown");
  };
  const answer = async (asked: unknown): Promise<void> => {
    const [session, message] = [textAt(asked, "sessionID"), textAt(asked, "tool.messageID")];
    const parts = message
      ? listAt(await server.ask(`/session/${session}/message/${message}`, signal), "parts")
      : [];
    const part = parts.find((each) => textAt(each, "callID") === textAt(asked, "tool.callID"));
    const refusal = await client.decide(toolCallOf(asked, at(part, "state.input")));
    const reply = refusal === null ? { reply: "once" } : { reply: "reject", message: refusal };
    // A refusal has settled the subagent's other requests too.
    const isOpen = ((await server.ask("/permission", signal)) as unknown[]).some(
      (open) => at(open, "id") === at(asked, "id"),
    );
    if (isOpen) await server.ask(`/permission/${textAt(asked, "id")}/reply`, signal, reply);
  };
  const take = (event: unknown): void => {
    const [type, news] = [textAt(event, "type"), at(event, "properties")];
    const isMain = textAt(news, "sessionID") === sessionId;
    if (type?.startsWith("message.")) client.stir();
    if (type === "message.updated") count(at(news, "info"));
    else if (type === "permission.asked" && !isMain) client.beside(answer(news));
    else if (type === "session.status" && textAt(news, "status.type") === "retry") {
      const message = textAt(news, "status.message") ?? "";
      client.retrying(numberAt(news, "status.attempt") ?? 1, { message });
    }
  };
  await server.subscribe(take, () => client.beside(Promise.reject(new Error("its server hung up."))), signal);
  return {
    async catchUp() {
      // The last events may be behind the reply.
      const messages = signal.aborted ? [] : await server.ask(`/session/${sessionId}/message`, signal);
      for (const message of messages as unknown[]) count(at(message, "info"));
    },
  };
}

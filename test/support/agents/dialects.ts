import { randomUUID } from "node:crypto";

/**
 * The wire formats that the agents speak. `read` gives a request's tools, its texts from anyone but
 * the model, and its tool results; `write` gives a reply's server-sent events; `error` a refusal's body.
 */
export function dialectOf(path) {
  if (path.startsWith("/v1/messages?") || path === "/v1/messages") return anthropic;
  if (path === "/v1/responses") return openai;
  if (path === "/v1/chat/completions") return chat;
  return path.includes(":streamGenerateContent") ? google : null;
}

const TOKENS = { input: 100, output: 7 };

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll("-", "")}`;
const callsOf = (reply) => [reply, ...(reply.further ?? [])];
const blocksOf = (content) =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
const textOf = (content) =>
  blocksOf(content)
    .map((block) => block.text ?? "")
    .join("");

const ANTHROPIC_ERRORS = {
  400: "invalid_request_error",
  401: "authentication_error",
  404: "not_found_error",
  429: "rate_limit_error",
};

const anthropic = {
  read(body) {
    const blocks = body.messages
      .filter(({ role }) => role !== "assistant")
      .flatMap((m) => blocksOf(m.content));
    return {
      tools: (body.tools ?? []).map(({ name }) => name),
      texts: blocks.filter(({ type }) => type === "text").map(({ text }) => text),
      results: blocks.filter(({ type }) => type === "tool_result").map(({ content }) => textOf(content)),
    };
  },
  write(reply, body) {
    const [block, delta] = reply.tool
      ? [
          { type: "tool_use", id: newId("toolu"), name: reply.tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(reply.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: reply.text },
        ];
    const usage = { input_tokens: TOKENS.input, output_tokens: 0 };
    const message = {
      id: newId("msg"),
      type: "message",
      role: "assistant",
      model: body.model,
      content: [],
      usage,
    };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      {
        type: "message_delta",
        delta: { stop_reason: reply.tool ? "tool_use" : "end_turn" },
        usage: { output_tokens: TOKENS.output },
      },
      { type: "message_stop" },
    ];
  },
  error: ({ status, message }) => ({
    type: "error",
    error: { type: ANTHROPIC_ERRORS[status] ?? "api_error", message },
  }),
};

const openai = {
  read: (body) => ({
    tools: (body.tools ?? []).flatMap((tool) =>
      tool.type === "namespace"
        ? tool.tools.map(({ name }) => `${tool.name}.${name}`)
        : [tool.name ?? tool.type],
    ),
    texts: body.input
      .filter(({ role }) => role && role !== "assistant")
      .flatMap(({ content }) => blocksOf(content).map(({ text }) => text ?? "")),
    results: body.input
      .filter(({ type }) => type?.endsWith("_call_output"))
      .map(({ output }) => textOf(output)),
  }),
  write(reply) {
    const [name, namespace] = (reply.tool ?? "").split(".").reverse();
    const call = { type: "function_call", call_id: newId("call"), name, namespace };
    const item = reply.tool
      ? { ...call, arguments: JSON.stringify(reply.input) }
      : {
          type: "message",
          id: newId("msg"),
          role: "assistant",
          content: [{ type: "output_text", text: reply.text }],
        };
    const id = newId("resp");
    const usage = {
      input_tokens: TOKENS.input,
      output_tokens: TOKENS.output,
      total_tokens: TOKENS.input + TOKENS.output,
    };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id, usage } },
    ];
  },
  error: ({ status, message, resetsAt }) => ({
    error: resetsAt
      ? { type: "usage_limit_reached", message, resets_at: resetsAt }
      : { type: "error", code: status === 404 ? "model_not_found" : null, message },
  }),
};

const chat = {
  read: (body) => ({
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    texts: body.messages
      .filter(({ role }) => role === "user")
      .flatMap(({ content }) => blocksOf(content).map(({ text }) => text ?? "")),
    results: body.messages.filter(({ role }) => role === "tool").map(({ content }) => textOf(content)),
  }),
  write(reply, { model }) {
    const calls = callsOf(reply).map(({ tool, input }, index) => ({
      index,
      id: newId("call"),
      type: "function",
      function: { name: tool, arguments: JSON.stringify(input) },
    }));
    const delta = reply.tool ? { tool_calls: calls } : { content: reply.text };
    const chunk = { id: newId("chatcmpl"), object: "chat.completion.chunk", created: 1, model };
    const usage = {
      prompt_tokens: TOKENS.input,
      completion_tokens: TOKENS.output,
      total_tokens: TOKENS.input + TOKENS.output,
    };
    return [
      { ...chunk, choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
      {
        ...chunk,
        choices: [{ index: 0, delta: {}, finish_reason: reply.tool ? "tool_calls" : "stop" }],
        usage,
      },
    ];
  },
  error: ({ message }) => ({ error: { type: "error", message } }),
};

const google = {
  read(body) {
    const parts = body.contents.filter(({ role }) => role === "user").flatMap((content) => content.parts);
    return {
      tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
      texts: parts.flatMap(({ text }) => text ?? []),
      results: parts.flatMap(({ functionResponse }) => JSON.stringify(functionResponse) ?? []),
    };
  },
  write(reply) {
    const parts = reply.tool
      ? callsOf(reply).map(({ tool, input }) => ({ functionCall: { name: tool, args: input } }))
      : [{ text: reply.text }];
    return [
      {
        candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
        usageMetadata: { promptTokenCount: TOKENS.input, candidatesTokenCount: TOKENS.output },
      },
    ];
  },
  error: ({ status, message }) => ({ error: { code: status, message } }),
};

import type { AgentHooks } from "../agent-hooks.js";
import { textAt } from "../json.js";
import { callOf, inputOf } from "../tool-call.js";
import { toolsListed } from "./mcp-start.js";
import { answerInOwnDialog } from "./own-dialog.js";
import { hasWakeUp, pendingOf } from "./pending.js";

const QUESTION = { tool: "AskUserQuestion", reason: "Claude Code asks a question." };

export const hooks: AgentHooks = {
  // `PostToolBatch` fires once all of a reply's tool calls have ended, including refused and malformed calls.
  movesAfter: { PostToolBatch: "call" },
  switchSources: ["clear", "resume", "fork"],
  async awaitReady({ plan, attemptDir }) {
    if (plan.interactive) await toolsListed(attemptDir);
  },
  // The end of a background task comes as a prompt.
  isOwnPrompt: ({ input }) => (textAt(input, "prompt") ?? "").trimStart().startsWith("<task-notification>"),
  async afterTool({ input, api, plan, session }) {
    if (!plan.interactive) return;
    const call = callOf(input);
    await api.answeredInDialog(inputOf(call), true);
    if (call.tool === QUESTION.tool) await api.signal(session.sessionId, { kind: "working" });
  },
  pending: ({ input, env }) => pendingOf(input, env),
  wakesUp: ({ input }) => hasWakeUp(input),
  // Claude Code shows a blocked stop as an error, and sends its reason twice. So added context is preferred, but Claude
  // Code cuts a long context short.
  contextCharacters: 9000,
  question: QUESTION,
  ownAnswer: ({ plan, session: { recordFile } }, call, signal) =>
    plan.interactive && recordFile !== null ? answerInOwnDialog(recordFile, call, signal) : null,
};

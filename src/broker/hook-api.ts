import { childReport, questionReport } from "./child-report.js";
import { ask, type BrokerAddress } from "./client.js";
import { holdCall, screenCall } from "./hold-call.js";
import type { HookApi } from "./worker-api.js";

/** `signal` ends the wait for a held call. */
export function createHookApi(address: BrokerAddress, signal?: AbortSignal): HookApi {
  return {
    signal: async (sessionId, news) => void (await ask(address, "signal", { sessionId, signal: news })),
    async endTurn(sessionId, turn) {
      const { messages, children, questions = [] } = await ask(address, "end-turn", { sessionId, ...turn });
      const parts = [
        ...messages,
        ...(questions.length > 0 ? [questionReport(questions, "end your turn again")] : []),
        ...(children.length > 0 ? [await childReport(address.runDir, children)] : []),
      ];
      return parts.length > 0 ? parts.join("\n\n") : null;
    },
    maySpend: async (next) => (await ask(address, "spend", { next })).allowed,
    inbox: async () => (await ask(address, "inbox", {})).messages,
    hold: async (request) => ask(address, "await-call", await holdCall(address, request), { signal }),
    async screen(request) {
      const held = await screenCall(address, request);
      return held && ask(address, "await-call", held, { signal });
    },
    askInDialog: async (text) => (await ask(address, "ask-in-dialog", { text })).unattended,
    answeredInDialog: async (input, approved) =>
      void (await ask(address, "dialog-answered", { input, approved })),
  };
}

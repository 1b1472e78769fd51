import type { AgentFailure, AgentSignal, Answer } from "../agent-signals.js";
import { isIdle } from "../attendance.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import type { Failure } from "../events/worker.js";
import { childrenOf, hasEnded } from "../select.js";
import type { Attempt } from "../state.js";
import { tokensOf } from "../usage.js";
import { relayQuestions, stopWaiting } from "./children.js";
import { ok, type WorkerHandlers } from "./handler.js";
import { takeMessages } from "./talk.js";

export function failureOf({ errorClass, message, retryAtMs }: AgentFailure): Failure {
  return { code: errorClass ?? "agent_failed", message, remedy: "", errorClass, retryAtMs };
}

/** For a hook that counts background tasks without naming them. */
const UNNAMED_WAIT = {
  reason: "The agent has ended its turn, and waits for a background task.",
  remedy: null,
};

function turnEvents(
  attempt: Attempt,
  { text, backgroundTasks, wait = UNNAMED_WAIT }: Answer,
  turn?: number,
): Draft[] {
  const ended = attemptEvent(attempt, "agent.turn_ended", { result: text, backgroundTasks, turn });
  if (backgroundTasks === 0 || wait === null) return [ended];
  return [ended, attemptEvent(attempt, "agent.blocked", { ...wait, background: true })];
}

/** The events to record for a signal. A signal that tells nothing new gives no events. */
export function signalEvents(attempt: Attempt, signal: AgentSignal): Draft[] {
  const { agent } = attempt;
  if (!agent) return [];
  const unless = (known: boolean, event: Draft): Draft[] => (known ? [] : [event]);
  switch (signal.kind) {
    case "session": {
      const { sessionId, recordFile } = signal;
      const known =
        agent.session !== null && (recordFile === null || agent.session.recordFile === recordFile);
      return unless(known, attemptEvent(attempt, "agent.session", { sessionId, recordFile }));
    }
    case "switched": {
      const { sessionId, recordFile } = signal;
      return unless(
        agent.session?.sessionId === sessionId,
        attemptEvent(attempt, "agent.switched", { sessionId, recordFile }),
      );
    }
    case "working":
      return unless(
        !agent.dialog && !agent.turn && !isIdle(agent),
        attemptEvent(attempt, "agent.working", {}),
      );
    case "replied":
      return unless(agent.replied, attemptEvent(attempt, "agent.replied", {}));
    case "typed":
      return unless(agent.takenOver, attemptEvent(attempt, "agent.typed", { source: "prompt" }));
    case "interrupted":
      return unless(agent.interrupted, attemptEvent(attempt, "agent.interrupted", {}));
    case "turn-ended":
      return signal.turn <= agent.lastTurn ? [] : turnEvents(attempt, signal, signal.turn);
    case "dialog":
      return unless(
        agent.dialog === signal.reason,
        attemptEvent(attempt, "agent.blocked", { reason: signal.reason }),
      );
    case "usage": {
      const { usage, calls } = signal;
      const known = calls === agent.calls && tokensOf(usage) <= tokensOf(agent.usage);
      return unless(known, attemptEvent(attempt, "agent.usage", { usage, calls }));
    }
    case "failed": {
      // An error after the pane was lost is put down to the loss.
      // If a person has taken over, the error is left to them.
      if (attempt.hangUp?.continues === false) return [];
      const { message } = signal.failure;
      if (agent.takenOver)
        return unless(agent.error === message, attemptEvent(attempt, "agent.erred", { message }));
      return [
        attemptEvent(attempt, "worker.completed", { exitCode: null, error: failureOf(signal.failure) }),
      ];
    }
  }
}

function isOwnSession({ agent }: Attempt, sessionId: string | null): boolean {
  return (
    agent !== null && (sessionId === null || agent.session === null || agent.session.sessionId === sessionId)
  );
}

export const agentHandlers: WorkerHandlers<"signal" | "end-turn"> = {
  signal: ({ attempt }, { sessionId, signal }) =>
    signal.kind === "switched" || isOwnSession(attempt, sessionId)
      ? ok(...signalEvents(attempt, signal as AgentSignal))
      : ok(),
  "end-turn": (scope, { sessionId, provisional, ...answer }) => {
    const { state, task, attempt } = scope;
    if (!isOwnSession(attempt, sessionId)) return { events: [], reply: { messages: [], children: [] } };
    const { events, messages } = takeMessages(scope);
    if (messages.length > 0)
      return { events: [...events, ...stopWaiting(attempt)], reply: { messages, children: [] } };
    const { questions, events: relayed } = relayQuestions(scope);
    if (questions.length > 0) return { events: relayed, reply: { messages, children: [], questions } };

    const children = childrenOf(state, task);
    const live = children.filter((child) => !hasEnded(child)).map((child) => child.plan.id);
    if (live.length > 0) {
      const fresh = live.filter((id) => !attempt.awaiting.includes(id));
      return { events: fresh.map((child) => attemptEvent(attempt, "child.awaited", { child })) };
    }
    const news = children.filter((child) => !child.returned).map((child) => child.plan.id);
    const returned = news.map((child) => attemptEvent(attempt, "child.returned", { child, ended: true }));
    return {
      events: news.length > 0 || provisional ? returned : turnEvents(attempt, answer),
      reply: { messages: [], children: news },
    };
  },
};

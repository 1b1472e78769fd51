import type { AgentRun } from "../agent-run.js";
import type { agentEvents } from "../events/agent.js";
import { pendingAsks } from "../select.js";
import { isHeard, verdictOf } from "../stage.js";
import type { ErrorClass } from "../team.js";
import { countUsage } from "./budget.js";
import { type AttemptScope, type Folders, payload } from "./folder.js";
import { accountNamed } from "./run.js";

/** Whether waiting can cure an error. Only such errors cool an account down. */
function isTransient(errorClass: ErrorClass): boolean {
  return errorClass === "rate_limit" || errorClass === "server_error" || errorClass === "usage_limit";
}

export function noteApiError({ state, attempt, atMs }: AttemptScope): void {
  const { agent } = attempt;
  const errorClass = verdictOf(attempt)?.failure?.errorClass;
  if (!agent || !errorClass || !isTransient(errorClass)) return;
  const account = accountNamed(state, agent.name);
  if (account.cooldown && !account.cooldown.exhausted) {
    agent.excused = true;
    account.cooldown.canaryFailed ||= agent.canary && !agent.replied;
    return;
  }
  const recent = account.errors.filter((error) => atMs - error.atMs <= state.policy.recovery.cohortWindowMs);
  account.errors = [...recent, { errorClass, atMs }];
}

function whileHeard<Data>(
  change: (agent: AgentRun, data: Data, scope: AttemptScope) => void,
): (scope: AttemptScope, data: Data) => void {
  return (scope, data) => {
    if (scope.attempt.agent && isHeard(scope.attempt)) change(scope.attempt.agent, data, scope);
  };
}

export const agentFolders: Folders<keyof typeof agentEvents, AttemptScope> = {
  "agent.prompted": () => {},
  "agent.session": whileHeard((agent, session) => {
    if (agent.session && agent.session.sessionId !== session.sessionId) return;
    agent.session = { ...session, recordFile: session.recordFile ?? agent.session?.recordFile ?? null };
  }),
  "agent.switched": whileHeard((agent, session) => {
    Object.assign(agent, { session, takenOver: true });
  }),
  "agent.erred": whileHeard((agent, { message }) => {
    agent.error = message;
  }),
  "agent.working": whileHeard((agent) => {
    Object.assign(agent, {
      dialog: null,
      interrupted: false,
      turn: null,
      error: null,
      unprompted: false,
      hasWorked: true,
    });
  }),
  "agent.replied": whileHeard((agent) => {
    Object.assign(agent, { replied: true, dialog: null });
  }),
  "agent.typed": whileHeard((agent, { source }, { task }) => {
    const answersDialog = agent.dialog !== null || agent.session === null || pendingAsks(task).length > 0;
    agent.takenOver ||= source === "prompt" || !answersDialog;
  }),
  "agent.interrupted": whileHeard((agent, _, { attempt }) => {
    // The loss of the pane interrupts a turn too, and must not be taken for a person's interruption.
    if (attempt.hangUp && !attempt.hangUp.continues) return;
    Object.assign(agent, { interrupted: true, turn: null });
  }),
  "agent.blocked": whileHeard((agent, { reason, background, remedy }) => {
    if (!background) agent.dialog = reason;
    else if (agent.turn?.backgroundTasks) agent.turn.wait = { reason, remedy: remedy ?? null };
  }),
  "agent.usage": whileHeard((_agent, data, scope) => countUsage(scope, data)),
  "agent.turn_ended": whileHeard(
    (agent, { result, resultFile, backgroundTasks, turn: number }, { attempt }) => {
      // A turn that ends after the pane was lost may have been cut short by the loss.
      if (attempt.hangUp && !attempt.hangUp.continues) return;
      if (number && number <= agent.lastTurn) return;
      agent.lastTurn = number ?? agent.lastTurn;
      const turn = { result: payload(result, resultFile), backgroundTasks, wait: null };
      Object.assign(agent, { turn, answer: turn.result, replied: true, dialog: null, interrupted: false });
    },
  ),
};

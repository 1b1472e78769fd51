import type { RunEventType } from "../events/index.js";
import { unharmedSurface } from "../initial-state.js";
import { membersOrSelf } from "../select.js";
import { isHeard } from "../stage.js";
import type { Account, RunState } from "../state.js";
import { changeBudget } from "./budget.js";
import { followClock } from "./clock.js";
import type { Folders, RunScope } from "./folder.js";
import { doubtUnanswered } from "./jobs.js";
import { afterCrash } from "./stage.js";

export function accountNamed(state: RunState, name: string): Account {
  const account = state.accounts.get(name) ?? {
    errors: [],
    cooldown: null,
    stagger: { left: 0, lastStartMs: 0 },
  };
  state.accounts.set(name, account);
  return account;
}

function liveAttempts(state: RunState) {
  return [...state.index.active].flatMap((task) => task.attempts.at(-1) ?? []);
}

export const runFolders: Folders<RunEventType, RunScope> = {
  "run.started": () => {},
  "run.sealed": ({ state }) => {
    state.open = false;
  },
  "run.reopened": ({ state }) => {
    Object.assign(state, { open: true, cancelling: false, finished: null });
  },
  "run.unattended": ({ state }) => {
    state.unattended = state.finished === null;
  },
  "run.cancel_requested": ({ state }) => {
    state.cancelling ||= state.finished === null;
  },
  "run.finished": ({ state, atMs }, { status }) => {
    if (state.index.unfinished.size === 0) state.finished ??= { status, atMs };
    if (state.finished) state.unattended = false;
  },
  "runner.started": ({ state }, { provider }) => {
    state.surface.provider = provider;
    doubtUnanswered(state);
  },
  "keeper.started": ({ state }, keeper) => {
    const earlier = state.keeper;
    if (earlier?.pid === keeper.pid && earlier.startTime === keeper.startTime) return;
    state.keeper = keeper;
    const crash = earlier && earlier.boot !== keeper.boot ? "reboot" : "keeper-died";
    for (const attempt of liveAttempts(state)) {
      if (!attempt.job) attempt.stage = afterCrash(attempt.stage, crash);
    }
  },
  "clock.jumped": followClock,
  "surface.locked_out": ({ state, atMs }, { cause }) => {
    state.surface.lockout ??= { sinceMs: atMs, cause };
  },
  "surface.unlocked": ({ state }, { provider }) => {
    state.surface = unharmedSurface(provider);
    const live = liveAttempts(state).filter(isHeard);
    const room = state.policy.maxPanes - live.filter((attempt) => attempt.wantsPane).length;
    const hidden = live.filter((attempt) => attempt.carriedOn && !attempt.wantsPane);
    for (const attempt of hidden.slice(0, Math.max(0, room))) attempt.wantsPane = provider !== null;
  },
  "mode.changed": ({ state }, { mode, task, call }) => {
    const calls = state.tasks.get(task ?? "")?.calls ?? [];
    if (calls.some(({ id, status }) => id === call && status !== "approved")) return;
    const target = typeof task === "string" ? state.tasks.get(task) : state;
    if (target) target.mode = mode;
    if (target && "plan" in target) for (const member of membersOrSelf(state, target)) member.mode = mode;
  },
  "budget.changed": changeBudget,
  "rule.added": ({ state }, { rule }) => {
    if (!state.rules.allow.includes(rule)) state.rules.allow.push(rule);
  },
  "backpressure.started": ({ state, atMs }, { account: name, errorClass, untilMs }) => {
    const account = accountNamed(state, name);
    const sinceMs = account.cooldown && !account.cooldown.exhausted ? account.cooldown.sinceMs : atMs;
    account.cooldown = { errorClass, sinceMs, untilMs, canaryFailed: false, exhausted: false };
    account.errors = [];
  },
  "backpressure.released": ({ state, atMs }, { account: name, deferred }) => {
    const account = accountNamed(state, name);
    account.cooldown = null;
    account.stagger = { left: deferred, lastStartMs: atMs };
  },
  "backpressure.exhausted": ({ state }, { account, untilMs }) => {
    const { cooldown } = accountNamed(state, account);
    if (cooldown) Object.assign(cooldown, { untilMs, exhausted: true, canaryFailed: false });
  },
};

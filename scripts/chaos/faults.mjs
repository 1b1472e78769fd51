import { rmSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { pendingCalls, tasksAtWork } from "./operator.mjs";
import { kill, signal } from "./processes.mjs";

// A fault's `inject` gives whether it found something to hit. `weight` is its share of the draws.

const HOUR_MS = 3_600_000;
/** Most are short. The longest outlasts the two seconds in which a task with no pane may report. */
const LASTS_MS = [100, 100, 300, 300, 800, 2500];

export const killing = (weight, find) => ({
  weight,
  inject(stage, { pick }) {
    const target = pick(find(stage));
    return target !== undefined && kill(target);
  },
});

const stopping = (weight, find) => ({
  weight,
  inject(stage, { pick }) {
    const target = pick(find(stage).filter(({ isStopped }) => !isStopped));
    if (target === undefined || !signal(target, "SIGSTOP")) return false;
    stage.undoAfter(pick(LASTS_MS), () => signal(target, "SIGCONT"));
    return true;
  },
});

/** Gives all of the commands at once. `choose` gives none when there is nothing to race for. */
export const racing = (weight, choose) => ({
  weight,
  inject(stage, dice) {
    const commands = choose(stage, dice);
    for (const args of commands) stage.meanwhile(stage.paneward(...args));
    return commands.length > 0;
  },
});

/** The rounds in which an error is waiting. A second one would be counted for the same request. */
const roundsWithError = new WeakSet();

/** An error that waits for the next request. It counts only if a request meets it within `patienceMs`. */
export const erring = (weight, patienceMs, { arm, isArmed, disarm }) => ({
  weight,
  async inject(stage, dice) {
    if (roundsWithError.has(stage)) return false;
    roundsWithError.add(stage);
    arm(stage, dice);
    for (const end = performance.now() + patienceMs; isArmed(stage) && performance.now() < end; )
      await pause(20);
    roundsWithError.delete(stage);
    return !disarm(stage);
  },
});

const program = (name) => (stage) => stage.running(`${name}.cjs`);
const server = (stage) => stage.processes().filter(({ pid }) => pid === stage.surface.server?.pid);
const serverAnswers = (stage) => server(stage).some(({ isStopped }) => !isStopped);

/** What every kind of round meets. */
export const FAULTS = {
  "pane closed": {
    weight: 6,
    async inject(stage, { pick }) {
      if (!serverAnswers(stage)) return false;
      const pane = pick(await stage.surface.panes());
      return pane !== undefined && stage.surface.closePane(pane);
    },
  },
  "view killed": killing(4, program("view")),
  "server shut down": {
    weight: 0.6,
    inject: (stage) => serverAnswers(stage) && stage.surface.shutDown(),
  },
  "server killed": killing(0.6, server),
  "runner killed": killing(2, program("runner")),
  "keeper killed": killing(1.5, program("keeper")),
  "everything killed": {
    weight: 0.4,
    inject(stage) {
      stage.killAll();
      return true;
    },
  },
  "runner stopped": stopping(1.5, program("runner")),
  "keeper stopped": stopping(1.5, program("keeper")),
  "view stopped": stopping(1.5, program("view")),
  "command stopped": stopping(1.5, program("paneward")),
  "server stopped": stopping(1, server),
  "disk full": {
    weight: 1,
    inject(stage, { pick }) {
      if (!stage.disk?.fill()) return false;
      stage.undoAfter(pick(LASTS_MS), () => stage.disk.makeRoom());
      return true;
    },
  },
  "socket folder removed": {
    weight: 1.5,
    inject(stage) {
      stage.findSocketFolder();
      if (!stage.socketFolder) return false;
      try {
        rmSync(stage.socketFolder, { recursive: true });
        return true;
      } catch (error) {
        // With ENOTEMPTY, its sockets were removed and one is back already.
        if (!["ENOENT", "ENOTEMPTY"].includes(error.code)) throw error;
        return error.code === "ENOTEMPTY";
      }
    },
  },
  "resume raced": racing(0.5, () => [["resume", "--detach"], ["resume", "--detach"], ["unlock"]]),
};

/** Not for rounds with agents, whose own programs would keep the true time. */
export const CLOCK_FAULTS = {
  "clock set": {
    weight: 1.5,
    inject(stage, { pick }) {
      stage.setClock(pick([5000, -5000, HOUR_MS, -HOUR_MS]));
      return true;
    },
  },
};

/** Races `cancel` with `retry`, for one of the tasks at work that `isFit`. */
export const cancelRaced = (isFit = () => true) =>
  racing(0.7, (stage, { pick }) => {
    const id = pick(tasksAtWork(stage).filter(isFit));
    if (id === undefined) return [];
    stage.note("cancel-asked", id);
    return [
      ["cancel", id],
      ["retry", id, "--detach"],
    ];
  });

export const retryRaced = racing(0.7, (stage, { pick }) => {
  const id = pick(tasksAtWork(stage));
  if (id === undefined) return [];
  const retry = ["retry", id, "--force", "--detach"];
  for (const _ of [retry, retry]) stage.note("rerun-asked", id);
  return [retry, retry];
});

export const approveRaced = racing(3, (stage, { pick }) => {
  const call = pick(pendingCalls(stage).filter(({ data }) => !data.repeats));
  if (call === undefined) return [];
  stage.note("approved", call.taskId);
  const approve = ["approve", call.data.id];
  return [approve, approve];
});

export function drawFault(faults, random) {
  const entries = Object.entries(faults);
  let left = random() * entries.reduce((sum, [, { weight }]) => sum + weight, 0);
  for (const [name, { weight }] of entries) {
    left -= weight;
    if (left < 0) return name;
  }
  return entries[0][0];
}

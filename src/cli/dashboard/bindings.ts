import type { Offer } from "../../core/dashboard/offers.js";
import type { Task } from "../../core/state.js";
import * as actions from "./actions.js";
import * as review from "./review.js";
import { type Hint, hints, type Line, lineWidth, spread } from "./text.js";

type Binding = { key: string; help: string } & (
  | { act(desk: actions.Desk, task: Task): void }
  | { actOnRun(desk: actions.Desk): void }
);

export const BINDINGS: Binding[] = [
  { key: "a", help: "read a held call and approve it, or answer a question", act: actions.respond },
  { key: "d", help: "deny a held call", act: actions.deny },
  { key: "l", help: "show the task's log", act: actions.showLog },
  { key: "enter", help: "go to the task's pane, or else attach to it", act: actions.goTo },
  { key: "t", help: "attach to the task's terminal here; Ctrl-] comes back", act: actions.attach },
  { key: "c", help: "cancel the task", act: actions.cancelTask },
  { key: "s", help: "steer the task with a message", act: actions.steer },
  { key: "r", help: "retry the task", act: actions.retry },
  { key: "v", help: "view all that the task has changed in its worktree", act: review.showDiff },
  { key: "e", help: "send an ended task's agent back to work", act: review.revise },
  { key: "m", help: "merge: land the task's work", act: review.merge },
  { key: "x", help: "drop the task's worktree and branch", act: review.drop },
  { key: "+", help: "add a task to the run", actOnRun: actions.addTask },
  { key: "C", help: "cancel the whole run", actOnRun: actions.cancelRun },
  { key: "R", help: "resume an interrupted run", actOnRun: actions.resume },
  { key: "u", help: "lift a lockout", actOnRun: actions.unlock },
];

const KEYS: Record<Offer, string> = {
  review: "a",
  answer: "a",
  deny: "d",
  log: "l",
  pane: "enter",
  attach: "enter",
  "go there": "enter",
  cancel: "c",
  steer: "s",
  retry: "r",
  diff: "v",
  revise: "e",
  merge: "m",
  drop: "x",
  select: "tab",
  resume: "R",
  unlock: "u",
};

export function hintFor(offer: Offer): Hint {
  return [KEYS[offer], offer];
}

export function allKeys(ownsRun: boolean): Hint[] {
  return [
    ["↑ ↓  k j", "select a task; also PgUp, PgDn, Home and End"],
    ["tab", "select the next task that needs a person or has failed"],
    ["esc", "let the selection follow the work again"],
    ...BINDINGS.map(({ key, help }): Hint => [key, help]),
    ["q", "leave; the run goes on"],
    ["ctrl-c", ownsRun ? "cancel the run" : "leave; the run goes on"],
  ];
}

export function footerFor(offers: Offer[], width: number): Line {
  const always = hints([
    ["?", "keys"],
    ["q", "leave"],
  ]);
  const useful: Hint[] = [["↑↓", "select"]];
  for (const hint of offers.map(hintFor))
    if (lineWidth([...hints([...useful, hint]), ...always]) + 2 <= width) useful.push(hint);
  return spread(hints(useful), always, width);
}

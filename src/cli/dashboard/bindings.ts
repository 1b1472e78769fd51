import { hasEnded, pendingAsks } from "../../core/select.js";
import type { Task } from "../../core/state.js";
import * as actions from "./actions.js";
import { type Hint, hints, type Line, lineWidth, spread } from "./text.js";

interface Binding {
  key: string;
  help: string;
  /** Its word in the footer, where it is of use for this task. */
  hint?(task: Task, desk: actions.Desk): string | false;
  act(desk: actions.Desk, task: Task): void;
}

/** In the order in which the footer has room for them. */
export const BINDINGS: Binding[] = [
  {
    key: "a",
    help: "read a held call and approve it, or answer a question",
    hint: (task) => pendingAsks(task).map((ask) => ("key" in ask ? "review" : "answer"))[0] ?? false,
    act: actions.respond,
  },
  {
    key: "d",
    help: "deny a held call",
    hint: (task) => pendingAsks(task).some((ask) => "key" in ask) && "deny",
    act: actions.deny,
  },
  { key: "l", help: "show the task's log", hint: () => "log", act: actions.showLog },
  {
    key: "enter",
    help: "go to the task's pane, or else attach to it",
    hint: (task, desk) => {
      const attempt = actions.liveAttempt(task);
      return !!attempt && (desk.reachesPane(attempt) ? "pane" : "attach");
    },
    act: actions.goTo,
  },
  { key: "t", help: "attach to the task's terminal here; Ctrl-] comes back", act: actions.attach },
  { key: "c", help: "cancel the task", hint: (task) => !hasEnded(task) && "cancel", act: actions.cancelTask },
  {
    key: "s",
    help: "steer the task with a message",
    hint: (task) => !hasEnded(task) && "steer",
    act: actions.steer,
  },
  {
    key: "r",
    help: "retry the task",
    hint: (task) => task.phase !== "queued" && "retry",
    act: actions.retry,
  },
  { key: "C", help: "cancel the whole run", act: actions.cancelRun },
  { key: "R", help: "resume an interrupted run", act: actions.resume },
  { key: "u", help: "lift a lockout", act: actions.unlock },
];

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

export function footerFor(desk: actions.Desk, task: Task | undefined, width: number): Line {
  const always = hints([
    ["?", "keys"],
    ["q", "leave"],
  ]);
  const useful: Hint[] = [["↑↓", "select"]];
  for (const { key, hint } of BINDINGS) {
    const word = task && hint?.(task, desk);
    if (word && lineWidth([...hints([...useful, [key, word]]), ...always]) + 2 <= width)
      useful.push([key, word]);
  }
  return spread(hints(useful), always, width);
}

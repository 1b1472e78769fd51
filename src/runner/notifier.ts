import type { RunEvent } from "../core/events/index.js";
import { mayNeedPerson, waitingOf } from "../core/report/waiting.js";
import type { RunState } from "../core/state.js";
import { toArgv } from "../core/team.js";
import type { Controller } from "../surface/controller.js";
import type { RunnerContext } from "./context.js";

const NOTIFY_DEADLINE_MS = 10_000;
const LONGEST_NOTICE = 200;

/** What to tell a person of an event, if it leaves a task needing one. */
function noticeOf(state: RunState, event: RunEvent): { message: string; remedy: string | null } | null {
  const task = "taskId" in event && mayNeedPerson(event.type) ? state.tasks.get(event.taskId) : undefined;
  if (!task) return null;
  if (
    event.type === "approval.requested" &&
    task.calls.findLast(({ id }) => id === event.data.id)?.status !== "pending"
  )
    return null;
  const waiting = waitingOf(state, task, Date.now());
  const reason = task.phase === "needs_attention" ? task.error : waiting?.needsPerson ? waiting : null;
  return reason && { message: `${task.plan.id}: ${reason.message}`, remedy: reason.remedy };
}

/** Tells people when one of them is needed: through the multiplexer, and through the team's `notify` command. */
export class Notifier {
  readonly #context: RunnerContext;
  readonly #controller: Controller;
  #events: RunEvent[] = [];
  /** One command at a time, in the events' order. */
  #commands: Promise<void> = Promise.resolve();
  #queued = 0;
  /** After a command has hung, those before this one are dropped, or a queue of them would hold up the run's end. */
  #firstWanted = 0;

  constructor(context: RunnerContext, controller: Controller) {
    this.#context = context;
    this.#controller = controller;
  }

  see(event: RunEvent): void {
    if (mayNeedPerson(event.type)) this.#events.push(event);
  }

  /** Called once the state is at rest, so that a call which its mode lets through disturbs nobody. */
  flush(): void {
    const told = this.#events.splice(0).flatMap((event) => {
      const notice = noticeOf(this.#context.store.state, event);
      if (notice) this.runCommand({ ...event, ...notice });
      return notice ?? [];
    });
    const more = told.length > 1 ? ` (and ${told.length - 1} more)` : "";
    // tmux refuses a command of more than a few kilobytes, and a question may be longer.
    if (told[0]) void this.#controller.notify(`paneward: ${told[0].message.slice(0, LONGEST_NOTICE)}${more}`);
  }

  runCommand(payload: object): void {
    const { store, env, warn } = this.#context;
    const { notify, baseDir } = store.setup.team;
    if (notify === null) return;
    const [file = "", ...args] = toArgv(notify);
    const number = ++this.#queued;
    const run = async (): Promise<void> => {
      if (number < this.#firstWanted) return;
      const { execa } = await import("execa");
      const options = {
        cwd: baseDir,
        env: env(),
        extendEnv: false,
        stdout: "ignore",
        stderr: "ignore",
      } as const;
      await execa(file, args, {
        ...options,
        input: `${JSON.stringify(payload)}\n`,
        timeout: NOTIFY_DEADLINE_MS,
        killSignal: "SIGKILL",
      });
    };
    this.#commands = this.#commands.then(run).catch((error) => {
      if (error.timedOut) this.#firstWanted = this.#queued;
      warn("The notify command failed.", error);
    });
  }

  settled(): Promise<void> {
    return this.#commands;
  }
}

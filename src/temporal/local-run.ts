import { spawn } from "node:child_process";
import { StringDecoder } from "node:string_decoder";
import type { Run } from "../api/run.js";
import { startTeam } from "../api/start-run.js";
import { codeOf, PanewardError } from "../core/errors.js";
import { quoteWord } from "../core/quote.js";
import type { TaskStatus, TaskStatusName } from "../core/report/types.js";
import { reasonOf } from "../jobs/replies.js";
import { lastingCommand } from "../os/own-programs.js";
import { bareEnv } from "../os/variables.js";
import type { SurfaceChoice } from "../surface/registry.js";
import { localTeam, type Workplace } from "./local-team.js";
import { type Ending, fitted, type Home, type Order, type Progress } from "./messages.js";

/** How many of the output's last characters a heartbeat carries, and how many the ending carries. */
const HEARTBEAT_CHARACTERS = 16 * 1024;
const ENDING_CHARACTERS = 128 * 1024;

const ENDINGS: Partial<Record<TaskStatusName, Ending["state"]>> = {
  succeeded: "completed",
  failed: "failed",
  cancelled: "stopped",
};

/**
 * Starts a guard shell that cancels the run if `serve` dies. The workers would otherwise go on unheard, and a retry
 * would run beside them. The shell's `read` fails when `serve` dies. The returned function dismisses the guard.
 */
function cancelOnDeath(runId: string, { stateDir, env }: Workplace): () => void {
  const cancel = [...lastingCommand(env), "cancel", "--run", runId, "--state-dir", stateDir];
  const guard = spawn("/bin/sh", ["-c", 'read -r line || exec "$@"', "paneward-guard", ...cancel], {
    cwd: "/",
    env: bareEnv(env),
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // A machine that cannot start a shell cannot start the keeper either, and that is reported.
  guard.on("error", () => {}).stdin?.on("error", () => {});
  return () => void guard.stdin?.end("\n");
}

/**
 * Describes a required child that did not succeed. In a local run such a child fails the run. The runner that sent this
 * task hears only of the parent's job, so the job must report the child.
 */
function failedChild(children: TaskStatus[]): string | null {
  const child = children.find(
    ({ status, optional }) => !optional && (status === "failed" || status === "needs_attention"),
  );
  return child ? `The task succeeded, but its child ${child.id} did not: ${child.error?.message}` : null;
}

/**
 * Says why a retry would be unsafe, if it would. The next attempt is a separate run, which does not know the keys of
 * the commands that this run has held.
 */
async function wouldRepeat(run: Run, { settings }: Order): Promise<string | null> {
  if (settings.retries === 0) return null;
  for await (const { type } of run.events({ follow: false }))
    if (type === "approval.claimed") return "It has run a held command, which a retry would run again.";
  return null;
}

/** One remote task as a run on this machine, so that it has the keeper, the adapters and a pane. */
export class LocalRun {
  readonly #home: Home;
  readonly #place: Workplace;
  #run: Run | null = null;
  /** Why the run could not be stored. The machine's next task would meet the same error. */
  storageError: unknown = null;
  #log = { offset: 0, text: "" };

  constructor(home: Home, place: Workplace) {
    this.#home = home;
    this.#place = place;
  }

  #logEnd(characters: number): Progress["log"] {
    const text = this.#log.text.slice(-characters);
    return { offset: this.#log.offset + this.#log.text.length - text.length, text };
  }

  progress(): Progress {
    const tasks = this.#run?.status().tasks ?? [];
    const [task] = tasks;
    const waiting = this.#waitingForPerson(tasks);
    const note = waiting
      ? `${waiting.message} ${waiting.remedy}`
      : (task?.waiting?.message ?? task?.note ?? `Taken by ${this.#home.machine}.`);
    return { home: this.#home, note, waiting, log: this.#logEnd(HEARTBEAT_CHARACTERS) };
  }

  /**
   * What a person is needed for. The remedy names the call or question, so two waits with the same message still
   * differ.
   */
  #waitingForPerson(tasks: TaskStatus[]): Progress["waiting"] {
    const waiter = tasks.find(({ waiting }) => waiting?.needsPerson);
    const { message, remedy } = waiter?.waiting ?? {};
    if (!waiter || !remedy) return undefined;
    const place = remedy.includes(" --state-dir ") ? "" : ` --state-dir ${quoteWord(this.#place.stateDir)}`;
    return {
      message: `${waiter.parent === null ? "" : `Its child ${waiter.id}: `}${message}`,
      remedy: `On ${this.#home.machine}: ${remedy}${place}`,
    };
  }

  async #copyOutput(run: Run): Promise<void> {
    const decoder = new StringDecoder();
    for await (const bytes of run.logs(this.#home.taskId, { follow: true })) {
      this.#log.text += decoder.write(Buffer.from(bytes));
      if (this.#log.text.length > 2 * ENDING_CHARACTERS) this.#log = this.#logEnd(ENDING_CHARACTERS);
    }
  }

  async #ending(run: Run, order: Order): Promise<Pick<Ending, "state" | "message" | "exitCode" | "output">> {
    // A failure to copy the output is ignored, since this machine's log has all of it.
    const copied = this.#copyOutput(run).catch(() => {});
    const [task, ...children] = (await run.wait()).tasks;
    const state = task && ENDINGS[task.status];
    if (!task || (!state && task.status !== "needs_attention")) throw new Error("Its runner has stopped");
    await copied;
    const attempt = task.attempts.at(-1);
    const reason =
      state === "completed"
        ? failedChild(children)
        : (attempt?.warning ?? (state === "failed" && (await wouldRepeat(run, order))));
    return {
      state: reason ? "blocked" : (state ?? "blocked"),
      message: [task.error?.message, reason || attempt?.warning].filter(Boolean).join(" ") || undefined,
      exitCode: attempt?.exitCode ?? undefined,
      output: task.result ?? undefined,
    };
  }

  /** Runs the order to its end. Aborting `signal` cancels it, and returns once its processes are gone. */
  async perform(order: Order, surface: SurfaceChoice, signal: AbortSignal): Promise<Ending> {
    const { runId, machine } = this.#home;
    const dismissGuard = cancelOnDeath(runId, this.#place);
    let ending: Omit<Ending, keyof Progress>;
    try {
      this.#run = await startTeam(localTeam(order, this.#place), {
        anyway: true,
        unattended: order.policy?.unattended,
        ...this.#place,
        runId,
        surface,
        signal,
      });
      ending = await this.#ending(this.#run, order);
    } catch (error) {
      await this.#run?.cancel().catch(() => {});
      if (codeOf(error) === "state_unwritable") this.storageError = error;
      const refused =
        error instanceof PanewardError && (error.kind === "usage" || error.code === "parent_gone");
      const state = this.#run ? "blocked" : signal.aborted ? "stopped" : refused ? "failed" : "blocked";
      ending = { state, message: reasonOf(error) };
    } finally {
      dismissGuard();
    }
    const message = ending.message && `On ${machine}: ${ending.message}`;
    const note = this.#run?.status().tasks[0]?.note ?? `Ran on ${machine}.`;
    return fitted({ ...ending, message, note, home: this.#home, log: this.#logEnd(ENDING_CHARACTERS) });
  }
}

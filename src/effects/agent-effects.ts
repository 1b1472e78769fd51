import { join, relative } from "node:path";
import { createAgentHost } from "../agents/create-host.js";
import { requirePrice } from "../agents/enforceable.js";
import type { AgentAttempt, AgentHost, AgentLaunch, AgentProgress } from "../agents/host.js";
import { bundledPriceList } from "../agents/prices/bundled-list.js";
import { Pricing } from "../agents/prices/pricing.js";
import { keepTranscript } from "../agents/transcript.js";
import { hasOwnUi, lastAnswerOf } from "../core/attendance.js";
import { limitedMeasures } from "../core/budget.js";
import { refusal } from "../core/errors.js";
import { attemptEvent } from "../core/events/draft.js";
import type { Draft, EventData } from "../core/events/index.js";
import { commandFor } from "../core/quote.js";
import { failureOf, signalEvents } from "../core/requests/agents.js";
import { isHeard, outcomeOf, verdictOf } from "../core/stage.js";
import type { Environment } from "../core/team.js";
import { describeAgentAttempt } from "./agent-attempt.js";
import type { RunnerContext, Subject } from "./context.js";

/** Where an attempt runs, and with what. */
export interface Setting {
  cwd: string;
  env: Environment;
}

/** What the runner does for agents' attempts that it does not do for commands. */
export class AgentEffects {
  readonly #context: RunnerContext;
  readonly #host: AgentHost;
  readonly #pricing: Pricing;

  private constructor(context: RunnerContext, host: AgentHost, pricing: Pricing) {
    this.#pricing = pricing;
    this.#context = context;
    this.#host = host;
  }

  static async load(context: RunnerContext): Promise<AgentEffects> {
    const { setup, runDir } = context.store;
    const pricing = new Pricing(setup.team.prices, bundledPriceList(context.env()));
    const host = await createAgentHost(
      setup.sharesPreflights ? join(runDir, "../../preflights") : null,
      pricing,
    );
    return new AgentEffects(context, host, pricing);
  }

  #describe(subject: Subject, setting: Setting, interactive = hasOwnUi(subject.attempt)): AgentAttempt {
    return describeAgentAttempt(this.#context.store, subject, {
      ...setting,
      interactive,
      paneward: this.#context.paneward,
    });
  }

  #progress({ task, attempt: { agent } }: Subject): AgentProgress {
    const answer = agent?.attended ? lastAnswerOf(task) : null;
    return {
      lastAnswer: answer && this.#context.store.read(answer),
      session: agent?.session ?? null,
      finalText: agent?.turn ? this.#context.store.read(agent.turn.result) : null,
    };
  }

  /** Runs the agent's preflight. If the agent is not fit to start, records the attempt's failure and returns false. */
  async check(subject: Subject, setting: Setting): Promise<boolean> {
    // Whoever asked for a retry may have fixed the problem, so a preflight result from before the retry is not reused.
    const askedAtMs = subject.task.attempts.findLast(({ cause }) => cause === "asked")?.startedAtMs;
    const described = this.#describe(subject, setting);
    // The price is checked again here, because added tasks and follow-ups were not fully known at the run's start.
    if (limitedMeasures(this.#context.store.state, subject.task).includes("cost"))
      await requirePrice(subject.spec.id, described.name, described, this.#pricing);
    const failure = await this.#host.check(described, askedAtMs);
    if (failure && !subject.signal.aborted) {
      this.#context.record([
        attemptEvent(subject.attempt, "worker.completed", { exitCode: null, error: failureOf(failure) }),
      ]);
    }
    return failure === null;
  }

  async launch(
    subject: Subject,
    setting: Setting,
    interactive: boolean,
  ): Promise<AgentLaunch & { stdoutFile: string | null }> {
    const { attempt } = subject;
    const described = this.#describe(subject, setting, interactive || hasOwnUi(attempt));
    const launch = await this.#host.launch(described);
    const { resumed, session } = launch;
    if (!resumed && subject.task.reopened?.afterAttempt === attempt.attempt - 1) throw this.#gone(subject);
    const promptFile = relative(this.#context.store.runDir, launch.promptFile);
    const interrupted = outcomeOf(subject.task.attempts[attempt.attempt - 2]) === "lost";
    const afresh = !resumed && (described.session !== null || interrupted);
    this.#context.record([
      attemptEvent(attempt, "agent.prompted", { promptFile, resumed, afresh }),
      ...(session ? [attemptEvent(attempt, "agent.session", session)] : []),
    ]);
    return { ...launch, stdoutFile: launch.captureStdout ? described.stdoutFile : null };
  }

  #gone({ attempt: { taskId, agent } }: Subject): Error {
    const message = `${agent?.name} has no saved conversation of ${taskId} that it can go on with.`;
    return refusal(
      "conversation_gone",
      message,
      `To start over: ${commandFor(this.#context.store, "retry", taskId, "--force")}`,
    );
  }

  observe(subject: Subject, setting: Setting): void {
    const { attempt, signal } = subject;
    this.#host.observe(
      this.#describe(subject, setting),
      () => this.#progress(subject),
      (report) => {
        try {
          if (isHeard(attempt) && !signal.aborted) this.#context.record(signalEvents(attempt, report));
        } catch {
          // The journal could not be written. The runner already knows that, and is leaving.
        }
      },
      signal,
    );
  }

  /** Reads what an agent left: its usage and session, and a verdict if the attempt has none yet. */
  async conclude(
    subject: Subject,
    setting: Setting,
  ): Promise<{ verdict: Draft[]; left: EventData<"worker.collected"> }> {
    const { attempt } = subject;
    if (attempt.process === null) return { verdict: [], left: {} };
    try {
      keepTranscript(this.#context.store.runDir, attempt);
    } catch (error) {
      this.#context.warn(`The conversation of ${attempt.taskId} could not be copied.`, error);
    }
    const exit = attempt.exit ?? { exitCode: null, signal: null, interrupted: false };
    const { failure, result, usage, session } = await this.#host.conclude(
      this.#describe(subject, setting),
      this.#progress(subject),
      exit,
    );
    const data = failure ? { ...exit, result, error: failureOf(failure) } : { exitCode: 0, result };
    return {
      verdict: !verdictOf(attempt) ? [attemptEvent(attempt, "worker.completed", data)] : [],
      left: { usage, session },
    };
  }
}

import { attemptEvent } from "../../../src/core/events/draft.js";
import { failureOf } from "../../../src/core/requests/agents.js";

const ACCOUNTS = ["claude", "codex", "pi"];
const TRANSIENT = ["rate_limit", "rate_limit", "server_error", "usage_limit"];
export const NEVER_RETRIED = ["auth", "not_installed", "preflight_failed", "invalid_request"];

/** Agents and their providers' errors. What must follow from those is checked in recovery.ts. */
export function agents(world) {
  const { random } = world;
  const share = random.pick([0, 0.5, 1]);
  const accounts = ACCOUNTS.slice(0, random.int(1, 3));
  /** By account: what its API answers, and until when. */
  const outages = new Map();

  function beginOutage() {
    const errorClass = random.pick(random.chance(0.85) ? TRANSIENT : NEVER_RETRIED);
    const untilMs = world.nowMs + random.pick([3000, 100_000, 700_000, 40_000_000]);
    outages.set(random.pick(accounts), { errorClass, untilMs, tellsWhen: random.chance(0.5) });
    return share > 0;
  }

  function errorOf(account) {
    const { errorClass, untilMs = 0, tellsWhen } = outages.get(account) ?? {};
    if (world.nowMs >= untilMs) return null;
    return { errorClass, message: "The API refused.", retryAtMs: tellsWhen ? untilMs : null };
  }

  function* takeTurns(tree) {
    for (;;) {
      tree.succeeded = tree.reported = true;
      const { reply } = yield* tree.ask("end-turn", { sessionId: null, text: tree.name, backgroundTasks: 0 });
      if (!reply) return;
      if (reply.messages.length + reply.children.length === 0 && !reply.questions) return reply;
      tree.succeeded = tree.reported = tree.saidDone;
      yield random.int(0, 1000);
    }
  }

  /** In a pane an agent waits at its prompt, until paneward ends it. */
  function* agent(tree) {
    tree.error =
      errorOf(tree.agent) ?? (random.chance(0.1) ? { errorClass: null, message: "It gave up." } : null);
    tree.failed ||= tree.error !== null;
    const signal = tree.error
      ? { kind: "failed", failure: { retryAtMs: null, ...tree.error } }
      : { kind: "replied" };
    if (tree.error && !tree.hasPane) return tree.exitAs(1);
    const { reply } = yield* tree.ask("signal", { sessionId: null, signal });
    const heard = reply && (tree.error || (yield* takeTurns(tree)));
    if (!tree.hasPane || !heard) tree.exitAs(tree.error ? 1 : 0);
  }

  return {
    shapeTeam(team) {
      team.recovery = {
        ...team.recovery,
        maxAttempts: random.int(0, 2),
        cohortSize: random.int(1, 3),
        maxWaitMs: random.pick([0, 400_000, 1_500_000]),
      };
    },
    shapeTask(spec, earlier) {
      if (!random.chance(share)) return;
      const tiers = [...new Set([random.pick(accounts), random.pick(accounts)])];
      spec.work = {
        kind: "agent",
        tiers,
        prompt: "Work.",
        model: null,
        role: null,
        maxTurns: null,
        args: [],
      };
      const followed = earlier.find(({ id, work }) => work.kind === "agent" && spec.needs.includes(id));
      if (followed && random.chance(0.4)) spec.followUp = { runId: null, taskId: followed.id };
    },
    atStart: () => random.chance(0.5) && beginOutage(),
    faults: { "an API refuses for a while": beginOutage },
    // What an adapter would see, the modelled agent reports itself.
    effects: { *observe() {} },
    endings: {
      agent,
      *preflight({ attempt, runner, signal }) {
        yield;
        const error = errorOf(attempt.agent.name);
        if (error?.errorClass !== "preflight_failed" && error?.errorClass !== "not_installed") return true;
        const failed = attemptEvent(attempt, "worker.completed", { exitCode: null, error: failureOf(error) });
        if (!signal.aborted) runner.record([failed]);
        return false;
      },
      verdict(tree) {
        const error =
          tree.error ?? (tree.exit.exitCode === 0 ? null : { errorClass: null, message: "It died." });
        return attemptEvent(
          tree,
          "worker.completed",
          error ? { ...tree.exit, error: failureOf(error) } : tree.exit,
        );
      },
    },
  };
}

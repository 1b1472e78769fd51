import { lossCounts, onPaneLost } from "../../../src/core/decide/degrade.js";
import { attemptEvent } from "../../../src/core/events/draft.js";
import { attemptAt } from "../../../src/core/select.js";
import { isRevoked, outcomeOf, remainsOf, verdictOf } from "../../../src/core/stage.js";
import { ask } from "../model/requests.js";
import { OUTSIDE } from "../world.js";

/** Follows `Controller.place`. */
export function* place(world, { attempt, runner, signal }, use) {
  const { multiplexer, random } = world;
  const fail = (reason) => runner.record([attemptEvent(attempt, "surface.spawn_failed", { reason })]);
  while (attempt.wantsPane && !runner.state.surface.lockout && !signal.aborted) {
    const idle = multiplexer.panes.find((pane) => !pane.shows && pane.takenBy?.aborted);
    if (!idle) yield random.int(0, 100);
    const pane = idle ?? multiplexer.open();
    if (pane) pane.takenBy = signal;
    else if (!signal.aborted) fail("the server refused");
    if (!pane || signal.aborted) break;
    const spawned = { provider: "tmux", paneId: pane.record.id, pane: pane.record, reused: pane === idle };
    runner.record([attemptEvent(attempt, "surface.spawned", spawned)]);
    if (!(yield* use(pane)).viewGone) return;
    if (!idle) fail("the pane closed before its worker started");
  }
  if (!signal.aborted) yield* use(null);
}

function* classify(world, { attempt, runner, signal }) {
  const { hangUp, pane } = attempt;
  if (!hangUp) return;
  const fate = pane?.server === world.multiplexer.server ? "pane-closed" : "mux-dead";
  const cause = world.random.chance(0.1) ? "unknown" : fate;
  yield world.random.pick([0, 5, 500]);
  const onRecord = attemptAt(world.state, attempt);
  const until = () => hangUp.continues || outcomeOf(onRecord) || isRevoked(onRecord) || remainsOf(onRecord);
  yield { until, atMs: hangUp.atMs + world.setup.team.classifyWindowMs };
  runner.sync();
  if (!signal.aborted) runner.record(onPaneLost(attempt, cause));
}

/** Lost panes, dead servers, the lockout, and the promise that no fall-back is silent. */
export function surface(world) {
  const { multiplexer, random } = world;
  const truth = { hangUps: 0, serverDeaths: 0 };
  return {
    effects: {
      classify: (scope) => classify(world, scope),
      show: (scope) =>
        place(world, scope, function* (pane) {
          return pane ? yield* scope.runner.callKeeper("show", { key: scope.effect, pane }) : {};
        }),
    },
    faults: {
      "a pane is closed"() {
        const pane = random.pick(multiplexer.panes);
        if (pane) multiplexer.close(pane);
        return pane;
      },
      "a busy pane is closed"() {
        const pane = random.pick(multiplexer.panes.filter(({ shows }) => shows));
        if (pane) multiplexer.close(pane);
        return pane;
      },
      "the server dies"() {
        if (multiplexer.server === null) return false;
        multiplexer.die();
        truth.serverDeaths++;
        if (random.chance(0.5)) multiplexer.restart();
        return true;
      },
      "panes fail to open"() {
        multiplexer.refusals = random.int(1, 4);
        return true;
      },
      unlock() {
        if (!world.state.surface.lockout && random.chance(0.8)) return false;
        multiplexer.restart();
        world.spawn(OUTSIDE, ask(world, { method: "unlock", params: { inside: "tmux", env: {} } }));
        return true;
      },
    },

    afterEvent(event) {
      if (event.type === "surface.hung_up") truth.hangUps++;
      if (event.type === "surface.degraded") {
        const { pane, mux } = lossCounts(world.state);
        const most = truth.serverDeaths + world.boot - 1;
        world.check(mux <= most, "never silent", `${mux} server deaths are counted, and ${most} happened`);
        world.check(pane + mux <= truth.hangUps, "never silent", "more losses are counted than happened");
      }
      if (event.type !== "worker.started" || event.data.surface !== "headless") return;
      const attempt = attemptAt(world.state, event);
      const couldShow = world.setup.team.surface !== "headless" && world.specs.get(event.taskId).visible;
      world.check(
        !couldShow || attempt.headlessReason,
        "never silent",
        `${event.taskId} is headless unexplained`,
      );
    },
    beforeEffect(effect, { state }) {
      if (effect.type !== "launch" && effect.type !== "show") return;
      const shown = [...state.index.active].filter(({ attempts }) => {
        const attempt = attempts.at(-1);
        return attempt.wantsPane && !verdictOf(attempt) && !remainsOf(attempt);
      });
      world.check(shown.length <= state.policy.maxPanes, "bounded", `${shown.length} tasks have panes`);
    },
    atRest({ state }) {
      const { pane, mux } = lossCounts(state);
      const due = pane + mux >= state.policy.lockoutAfter || state.surface.spawnFailures >= 3;
      world.check(!due || state.surface.lockout, "bounded", "the surface is not locked out");
    },
    atEnd() {
      for (const { attempts } of world.state.tasks.values()) {
        for (const { taskId, stage, carriedOn, headlessReason, wantsPane } of attempts) {
          const { outcome, lostTo } = stage.verdict;
          const explained = (outcome !== "lost" || lostTo) && (!carriedOn || wantsPane || headlessReason);
          world.check(explained, "never silent", `${taskId} lost its pane, and nothing says how`);
        }
      }
    },
  };
}

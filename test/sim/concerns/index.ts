import { agents } from "./agents.js";
import { approvals } from "./approvals.js";
import { budgets } from "./budgets.js";
import { checks } from "./checks.js";
import { children } from "./children.js";
import { control } from "./control.js";
import { crashes } from "./crashes.js";
import { fencing } from "./fencing.js";
import { groups } from "./groups.js";
import { jobs } from "./jobs.js";
import { landing } from "./landing.js";
import { outcomes } from "./outcomes.js";
import { processes } from "./processes.js";
import { recovery } from "./recovery.js";
import { replay } from "./replay.js";
import { services } from "./services.js";
import { stale } from "./stale.js";
import { steps } from "./steps.js";
import { surface } from "./surface.js";
import { talk } from "./talk.js";

/**
 * A concern is a function of the world, called once a schedule. Every member of what it gives is optional:
 *
 * - `shapeTeam(team)`, `shapeTask(spec, earlier)`: change the random team.
 * - `faults: {name() {}}`: injected at random moments. One that finds nothing to act on gives a falsy value.
 * - `effects: {*type({effect, attempt, signal, runner}) {}}`: how the runner performs an effect of the core.
 * - `steps: {*name(key, order) {}}`: a step that does more than end at random. It gives the data of `step.ended`.
 * - `acts: {*name(tree) {}}`: what a worker may do on its way. `endings: {*agent(tree) {}}`: how it ends.
 * - Checks, which call `world.check`: `atStart()`, `beforeEvent(event, writer)`, `afterEvent(event, writer)`,
 *   `beforeEffect(effect, runner)`, `beforeSpawn(key, pane)`, `beforeStop(tree)`, `afterAnswer(call)`,
 *   `afterStepEnds(key, outcome)`, `atRest(runner)`, `afterStep()` and `atEnd()`.
 */
export const CONCERNS = [
  outcomes,
  processes,
  fencing,
  surface,
  crashes,
  control,
  agents,
  recovery,
  budgets,
  jobs,
  stale,
  steps,
  checks,
  landing,
  approvals,
  talk,
  children,
  groups,
  services,
  replay,
];

import { buildTeam } from "../../src/team/build.js";

/** The real defaults, so that a key which the simulator does not know has the value that users get. */
const PLAIN = buildTeam({ tasks: { plain: "true" } }, { cwd: "/", env: {} });

/** A command task with random settings, which the concerns may turn into another kind. */
export function randomTask(world, id, earlier) {
  const { random } = world;
  const spec = {
    ...PLAIN.tasks[0],
    id,
    needs: earlier.filter(() => random.chance(0.2)).map((other) => other.id),
    timeoutMs: random.chance(0.2) ? random.int(500, 8000) : null,
    retries: random.pick([0, 0, 1, 2]),
    visible: random.chance(0.9),
    keepChildren: random.chance(0.1),
    rerun: random.chance(0.85),
    onSurfaceLoss: random.chance(0.3) ? "continue" : "requeue",
  };
  world.tell("shapeTask", spec, earlier);
  return spec;
}

export function randomSetup(world) {
  const { random } = world;
  const team = {
    ...PLAIN,
    surface: random.chance(0.85) ? "tmux" : "headless",
    concurrency: random.int(1, 5),
    maxPanes: random.pick([1, 2, 6]),
    lockoutAfter: random.pick([1, 1, 2, 10]),
    tasks: [],
  };
  world.tell("shapeTeam", team);
  for (let count = random.int(1, 6); team.tasks.length < count; ) {
    team.tasks.push(randomTask(world, `t${team.tasks.length + 1}`, team.tasks));
  }
  return { format: 1, runId: "sim", team, userMode: null, open: false };
}

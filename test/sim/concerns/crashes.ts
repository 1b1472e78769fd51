import { OUTSIDE } from "../world.js";

function* fillDisk(world) {
  world.diskFull = true;
  yield world.random.pick([10, 1000, 20_000]);
  world.diskFull = false;
}

/** Deaths of paneward's own processes, and a journal that cannot be written. */
export function crashes(world) {
  const end = (process) => {
    if (!process?.alive) return false;
    process.die();
    return true;
  };
  return {
    faults: {
      "the runner dies": () => end(world.runner),
      "the keeper dies": () => end(world.keeper),
      "the runner dies inside a write"() {
        world.tearsNextBatch = true;
        return true;
      },
      "the machine restarts"() {
        for (const tree of world.trees) tree.kill();
        end(world.runner);
        end(world.keeper);
        world.multiplexer.die();
        if (world.random.chance(0.7)) world.multiplexer.restart();
        return world.boot++;
      },
      "the disk is full for a while"() {
        if (world.diskFull) return false;
        world.spawn(OUTSIDE, fillDisk(world));
        return true;
      },
    },
  };
}

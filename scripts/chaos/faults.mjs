import { kill } from "./processes.mjs";

export const killOne = (candidates, pick) => candidates.length > 0 && kill(pick(candidates));

/** Each gives whether it found something to hit. `weight` is its share of the draws. */
export const FAULTS = {
  "pane closed": {
    weight: 6,
    async inject(stage, pick) {
      const pane = pick(await stage.panes());
      return pane !== undefined && (await stage.tmux("kill-pane", "-t", pane)).exitCode === 0;
    },
  },
  "view killed": { weight: 4, inject: (stage, pick) => killOne(stage.running("view.cjs"), pick) },
  "server shut down": {
    weight: 1,
    inject: async (stage) => (await stage.tmux("kill-server")).exitCode === 0,
  },
  "server killed": { weight: 1, inject: (stage, pick) => killOne(stage.servers(), pick) },
  "runner killed": { weight: 2, inject: (stage, pick) => killOne(stage.running("runner.cjs"), pick) },
  "keeper killed": { weight: 2, inject: (stage, pick) => killOne(stage.running("keeper.cjs"), pick) },
  "everything killed": {
    weight: 0.5,
    inject(stage) {
      stage.killAll();
      return true;
    },
  },
};

export function drawFault(faults, random) {
  const entries = Object.entries(faults);
  let left = random() * entries.reduce((sum, [, { weight }]) => sum + weight, 0);
  for (const [name, { weight }] of entries) {
    left -= weight;
    if (left < 0) return name;
  }
  return entries[0][0];
}

import { placeOfCall } from "../agents/guarded.js";
import type { BrokerAddress } from "../broker/client.js";
import type { Acts } from "../core/rules/acts.js";
import type { Command } from "../core/team.js";
import { actsOfCommands } from "../rules/acts.js";

async function taskFolderOf({ runDir, token }: BrokerAddress): Promise<string> {
  // Loaded on use, because they bring all of the core with them.
  const [{ RunStore }, { requireWorker }, { Specs }, { workplaceOf }] = await Promise.all([
    import("../journal/store.js"),
    import("../core/requests/index.js"),
    import("./specs.js"),
    import("./follow-up.js"),
  ]);
  const store = new RunStore(runDir);
  const { id } = requireWorker(store.state, token).task.plan;
  const specs = new Specs(store);
  return workplaceOf({ store, specs }, specs.of(id)).cwd;
}

/** What the commands of a worker's own `hold` do. A `hold` with no command counts as a call of the tool `hold`. */
export async function actsOfHeld(address: BrokerAddress, commands: Command[], cwd: string): Promise<Acts> {
  const from = (taskFolder: string): Acts =>
    actsOfCommands(commands.length > 0 ? null : "hold", commands, placeOfCall(cwd, taskFolder));
  const acts = from(cwd);
  // The script may have left its task's folder. That matters only when edited files are matched against globs.
  return acts.edits.some(Boolean) ? from(await taskFolderOf(address)) : acts;
}

import { ask } from "../broker/client.js";
import type { OperatorMethod, Params, Reply } from "../core/requests/schema.js";
import type { Environment } from "../core/team.js";
import type { RunStore } from "../journal/store.js";
import { brokerSocket, checkSocketFolder } from "../wire/socket-folder.js";

/** Puts an operator's request to a run. A worker's token goes along, so that its own run can refuse it. */
export function askAsOperator<M extends OperatorMethod>(
  { socketFolder, runDir }: RunStore,
  env: Environment,
  method: M,
  params: Params<M>,
): Promise<Reply<M>> {
  checkSocketFolder(socketFolder);
  const token = env.PANEWARD_TOKEN ?? null;
  return ask({ socket: brokerSocket(socketFolder), runDir, token }, method, params);
}

import { userInfo } from "node:os";
import { usageError } from "../core/errors.js";
import type { Method, Params, Reply, Request } from "../core/requests/schema.js";
import type { Environment } from "../core/team.js";
import { askRunner } from "./ask-runner.js";

export interface BrokerAddress {
  socket: string;
  runDir: string;
  token: string | null;
}

export interface AskOptions {
  signal?: AbortSignal | undefined;
  /** Called once, if the request has to wait for a runner to come back. */
  onWait?: (() => void) | undefined;
}

/** The run and the token of the worker that this process belongs to. */
export function workerAddress(env: Environment): BrokerAddress {
  const { PANEWARD_SOCKET: socket, PANEWARD_RUN_DIR: runDir, PANEWARD_TOKEN: token } = env;
  if (socket && runDir && token) return { socket, runDir, token };
  const message =
    "This command is for a run's workers, and PANEWARD_TOKEN, PANEWARD_SOCKET or PANEWARD_RUN_DIR is not set.";
  throw usageError("not_a_worker", message, "Call it from a task of a team, started with: paneward run");
}

function loginName(): string {
  try {
    return userInfo().username;
  } catch {
    // Containers often run under an id that has no name.
    return `uid ${process.getuid?.()}`;
  }
}

/** Puts a request to the run: to its runner, or, while there is none, to its journal. */
export async function ask<M extends Method>(
  address: BrokerAddress,
  method: M,
  params: Params<M>,
  options: AskOptions = {},
): Promise<Reply<M>> {
  const requestId = `${process.pid.toString(36)}-${Math.random().toString(36).slice(2)}`;
  const request = { method, params, requestId, token: address.token, user: loginName() } as Request;
  const answered = await askRunner(address.socket, request, options.signal);
  if (answered) return answered.reply as Reply<M>;
  // Loaded on use, because this module imports all of the core, and `paneward note` has to be quick.
  const { askWithoutRunner } = await import("./offline.js");
  return (await askWithoutRunner(address, request, options)) as Reply<M>;
}

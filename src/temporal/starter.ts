import { setTimeout as pause } from "node:timers/promises";
import {
  isGrpcServiceError,
  NamespaceNotFoundError,
  WorkflowExecutionAlreadyStartedError,
} from "@temporalio/client";
import { backoffMs } from "../jobs/patience.js";
import { reasonOf } from "../jobs/replies.js";
import { type Cluster, unreachable } from "./cluster.js";

/** gRPC's INVALID_ARGUMENT, PERMISSION_DENIED and UNAUTHENTICATED: the server has looked, and said no. */
const REFUSALS = [3, 7, 16];

const MOST_SENDS = 3;

/** If hundreds of starts were sent at once, they would miss their deadlines in the server's queue. */
const STARTS_AT_ONCE = 16;

/**
 * Starts workflows. The server refuses a second workflow with the same id, so a start that got no clear answer can
 * safely be sent again.
 */
export class Starter {
  /** The ids for which no send had a clear answer. A slow server may start them yet. */
  readonly unanswered = new Set<string>();
  readonly #cluster: Cluster;
  readonly #lanes: Promise<unknown>[] = Array(STARTS_AT_ONCE).fill(Promise.resolve());

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  start(workflowId: string, send: () => Promise<unknown>): Promise<void> {
    const started = Promise.resolve(this.#lanes.shift()).then(() => this.#insist(workflowId, send));
    this.#lanes.push(started.catch(() => {}));
    return started;
  }

  #refusalIn(error: unknown): Error | null {
    const { cause } = error as Error;
    const refused =
      error instanceof NamespaceNotFoundError || (isGrpcServiceError(cause) && REFUSALS.includes(cause.code));
    return refused ? unreachable(this.#cluster, error) : null;
  }

  async #insist(workflowId: string, send: () => Promise<unknown>): Promise<void> {
    for (let sends = 1; ; sends++) {
      try {
        return void (await send());
      } catch (error) {
        if (error instanceof WorkflowExecutionAlreadyStartedError) return;
        // Only a refusal of the first send is final. If a later send is refused, an earlier send may still have worked.
        const refusal = sends === 1 && this.#refusalIn(error);
        if (refusal) throw refusal;
        if (sends === MOST_SENDS) {
          this.unanswered.add(workflowId);
          throw new Error(reasonOf((error as Error).cause ?? error));
        }
        await pause(backoffMs(sends));
      }
    }
  }
}

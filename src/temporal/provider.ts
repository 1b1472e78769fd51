import { setTimeout as pause } from "node:timers/promises";
import { Client, Connection, WorkflowNotFoundError } from "@temporalio/client";
import { codeOf, refusal } from "../core/errors.js";
import { quoteCommand } from "../core/quote.js";
import type { Environment } from "../core/team.js";
import { PATIENCE } from "../jobs/patience.js";
import type { BuiltInProvider, JobHandle, JobProvider, JobRequest, JobResult } from "../jobs/provider.js";
import { type Cluster, clusterOf, unreachable } from "./cluster.js";
import { type Order, WORKFLOW_TYPE } from "./messages.js";
import { readOptions, type TemporalOptions } from "./options.js";
import { orderOf } from "./order.js";
import { type Sighting, sight } from "./sighting.js";
import { Starter } from "./starter.js";

/** Temporal keeps a closed workflow for at least this long, in any namespace. */
const SHORTEST_RETENTION_MS = 60 * 60_000;

const CANCEL_POLL_MS = 250;
const POLLERS_KEPT_MS = 10_000;

/** Runs tasks on the machines that serve a Temporal task queue. A job, its request and its workflow share one id. */
export class TemporalProvider implements JobProvider {
  readonly #options: TemporalOptions;
  readonly #cluster: Cluster;
  readonly #starter: Starter;
  #connection: Promise<Connection> | null = null;
  #pollers: { atMs: number; any: Promise<boolean> } | null = null;
  /** Endings that `status` has read, until `result` asks for them. */
  readonly #endings = new Map<string, JobResult>();

  constructor(options: Record<string, unknown>, env: Environment) {
    this.#options = readOptions(options);
    this.#cluster = clusterOf(this.#options, env);
    this.#starter = new Starter(this.#cluster);
  }

  async #use<T>(call: (client: Client) => Promise<T>): Promise<T> {
    this.#connection ??= Connection.connect(this.#cluster.connection).catch((error) => {
      this.#connection = null;
      throw unreachable(this.#cluster, error);
    });
    const connection = await this.#connection;
    const client = new Client({ connection, namespace: this.#cluster.namespace });
    return client.withDeadline(Date.now() + PATIENCE.callMs, () => call(client));
  }

  async #submit(workflowId: string, order: Order): Promise<JobHandle> {
    const { taskQueue } = this.#options;
    const once = { workflowId, workflowIdReusePolicy: "REJECT_DUPLICATE" } as const;
    const send = (client: Client) =>
      client.workflow.start(WORKFLOW_TYPE, { ...once, taskQueue, args: [order] });
    // Connect before queueing the start. If the server is dead, all waiting starts then fail after one shared deadline.
    await this.#use(async () => {});
    await this.#starter.start(workflowId, () => this.#use(send));
    return { jobId: workflowId, state: "queued" };
  }

  async start(request: JobRequest): Promise<JobHandle> {
    return this.#submit(request.requestId, orderOf(request, this.#options.silenceMs, null));
  }

  async followUp(request: JobRequest & { parentJobId: string }): Promise<JobHandle> {
    const { parentJobId, requestId } = request;
    const { home } = await this.#sight(parentJobId).catch((error) => {
      if (codeOf(error) === "job_gone") return { home: undefined };
      throw codeOf(error) === "temporal_unreachable" ? error : unreachable(this.#cluster, error);
    });
    if (home) return this.#submit(requestId, orderOf(request, this.#options.silenceMs, home));
    const message = `Temporal does not know on which machine job ${parentJobId} ran.`;
    throw refusal("parent_gone", message, "To start a new job, remove followUp from the task.");
  }

  async #sight(jobId: string): Promise<Sighting> {
    try {
      return await this.#use((client) => sight(client, jobId));
    } catch (error) {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
      throw refusal("job_gone", `The namespace ${this.#cluster.namespace} has no such workflow.`, "");
    }
  }

  /**
   * Returns a note if no machine serves the queue. The server still lists a machine for some minutes after it has gone.
   */
  async #whyQueued(): Promise<string | undefined> {
    const { taskQueue } = this.#options;
    const { namespace, connection } = this.#cluster;
    if (!this.#pollers || Date.now() - this.#pollers.atMs > POLLERS_KEPT_MS) {
      const asked = this.#use((client) =>
        client.workflowService.describeTaskQueue({ namespace, taskQueue: { name: taskQueue } }),
      );
      const any = asked.then(({ pollers }) => pollers.length > 0).catch(() => true);
      this.#pollers = { atMs: Date.now(), any };
    }
    if (await this.#pollers.any) return undefined;
    const serve = quoteCommand([
      "paneward",
      "serve",
      "--address",
      connection.address,
      "--task-queue",
      taskQueue,
    ]);
    return `Waiting for a machine to run: ${serve}`;
  }

  async status(jobId: string): Promise<JobResult> {
    const { home, mayBeRunning: _, ...seen } = await this.#sight(jobId);
    const handle = { ...seen, jobId, links: home && { machine: home.machine } };
    if (seen.state === "queued") return { ...handle, note: await this.#whyQueued() };
    if (seen.state !== "running" && seen.state !== "blocked") this.#endings.set(jobId, handle);
    return handle;
  }

  reattach(jobId: string): Promise<JobHandle> {
    return this.status(jobId);
  }

  async result(jobId: string): Promise<JobResult> {
    const ending = this.#endings.get(jobId) ?? (await this.status(jobId));
    this.#endings.delete(jobId);
    return ending;
  }

  async find(requestId: string, { sentAtMs }: { sentAtMs: number }): Promise<JobHandle | undefined> {
    try {
      return { jobId: requestId, state: (await this.#sight(requestId)).state };
    } catch (error) {
      if (codeOf(error) !== "job_gone") throw error;
      if (this.#starter.unanswered.has(requestId)) throw new Error("Temporal has no such workflow yet");
      if (Date.now() - sentAtMs < SHORTEST_RETENTION_MS) return undefined;
      throw new Error("Temporal has no such workflow, but the request is old enough to have run and expired");
    }
  }

  async cancel(jobId: string): Promise<void> {
    const giveUpAtMs = Date.now() + PATIENCE.cancelMs - PATIENCE.overtimeMs;
    let seen = await this.#sight(jobId);
    if (seen.state === "queued" || seen.state === "running") {
      // Only a serving machine acts on a cancel, and a queued task may have no machine. So a queued task is terminated.
      const method = seen.state === "queued" ? "terminate" : "cancel";
      await this.#use<unknown>((client) => client.workflow.getHandle(jobId)[method]()).catch((error) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      });
      seen = await this.#sight(jobId);
    }
    while (seen.state === "running" && Date.now() < giveUpAtMs) {
      await pause(CANCEL_POLL_MS);
      seen = await this.#sight(jobId);
    }
    if (seen.mayBeRunning)
      throw new Error(`${seen.home?.machine ?? "Its machine"} has not said that it stopped`);
  }

  async close(): Promise<void> {
    await (await this.#connection?.catch(() => null))?.close();
  }
}

export default function createProvider(options: Record<string, unknown>, env: Environment): BuiltInProvider {
  return new TemporalProvider(options, env);
}

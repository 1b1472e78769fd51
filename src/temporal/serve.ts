import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { fileURLToPath } from "node:url";
import { Client } from "@temporalio/client";
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { sha256 } from "../core/digest.js";
import type { Environment } from "../core/team.js";
import { PATIENCE } from "../jobs/patience.js";
import { withDeadline } from "../os/timer.js";
import type { SurfaceChoice } from "../surface/registry.js";
import { type Machine, runTask } from "./activity.js";
import { checkWorkplace } from "./check-workplace.js";
import { type Cluster, clusterOf, unreachable } from "./cluster.js";
import type { Workplace } from "./local-team.js";
import type { Whereto } from "./options.js";

/** Whoever holds these may run commands on every machine of the queue, so tasks do not inherit them. */
const CREDENTIALS = /^TEMPORAL_(API_KEY$|TLS_CLIENT_|GRPC_META_|CODEC_AUTH$)/;

/** Follow-ups have almost no limit, because waiting for a slot would look the same as the machine being gone. */
const FOLLOW_UPS_AT_ONCE = 1000;

export interface ServeOptions extends Whereto, Workplace {
  concurrency: number;
  surface: SurfaceChoice;
  /** Aborts when no more tasks are to be taken. */
  drain: AbortSignal;
  /** Aborts when the running tasks are to be stopped too. */
  halt: AbortSignal;
  onReady(serving: { machine: string; address: string; namespace: string; taskQueue: string }): void;
  tell(line: string): void;
}

async function connect(cluster: Cluster): Promise<NativeConnection> {
  let connection: NativeConnection | undefined;
  try {
    return await withDeadline("It", PATIENCE.callMs, async () => {
      connection = await NativeConnection.connect(cluster.connection);
      await connection.workflowService.describeNamespace({ namespace: cluster.namespace });
      return connection;
    });
  } catch (error) {
    await connection?.close();
    throw unreachable(cluster, error);
  }
}

function withoutCredentials(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !CREDENTIALS.test(name)));
}

function shutDown(worker: Worker): void {
  if (worker.getState() === "RUNNING") worker.shutdown();
}

/** Runs the workers until `leaving` aborts or one of them fails, and then until their tasks have ended. */
async function runWorkers(
  workflows: Worker,
  takers: Worker[],
  leaving: AbortSignal,
): Promise<PromiseRejectedResult | undefined> {
  const stopTaking = (): void => takers.forEach(shutDown);
  const taking = takers.map((worker) => worker.run().finally(stopTaking));
  const all = Promise.allSettled([workflows.run().finally(stopTaking), ...taking]);
  leaving.addEventListener("abort", stopTaking);
  if (leaving.aborted) stopTaking();
  await Promise.allSettled(taking);
  shutDown(workflows);
  return (await all).find((outcome) => outcome.status === "rejected");
}

/** Takes tasks from a queue, and returns once the machine has been drained. Call it only once in a process. */
export async function serve(options: ServeOptions): Promise<void> {
  const { taskQueue, concurrency, stateDir, drain, tell } = options;
  await checkWorkplace(options);
  const cluster = clusterOf(options, options.env);
  const { namespace } = cluster;
  const logger = new DefaultLogger("ERROR", ({ message }) => tell(`Temporal: ${message}`));
  const logging = { filter: { core: "ERROR", other: "ERROR" }, forward: {} } as const;
  Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging } });
  const connection = await connect(cluster);

  // The machine's name follows from its state folder, which holds agents' sessions. So the next `serve` with that
  // folder can continue the sessions.
  const name = `${hostname()}-${sha256(stateDir).slice(0, 6)}`;
  const queue = `${taskQueue}@${name}`;
  const client = new Client({ connection, namespace });
  const retired = new AbortController();
  const retire = (error: unknown): void => retired.abort(error);
  const machine: Machine = { ...options, env: withoutCredentials(options.env), name, queue, client, retire };
  setMaxListeners(0, options.halt);
  const shared = { connection, namespace, identity: `${process.pid}@${name}` };
  const taking = {
    ...shared,
    activities: { runTask: (order: unknown) => runTask(order, machine) },
    maxHeartbeatThrottleInterval: 250,
    shutdownGraceTime: "3650 days",
  } as const;
  const workflowsPath = fileURLToPath(new URL("temporal-workflow.js", import.meta.url));
  // A cancel reaches a task through its workflow, so this worker outlasts those that take tasks.
  const workflows = await Worker.create({
    ...shared,
    taskQueue,
    workflowBundle: await bundleWorkflowCode({ workflowsPath, logger }),
    maxConcurrentWorkflowTaskPolls: 2,
    // A cached workflow's next step is offered to this machine alone, and would be delayed if this machine died.
    maxCachedWorkflows: 0,
  });
  const takers = [
    await Worker.create({
      ...taking,
      taskQueue,
      maxConcurrentActivityTaskExecutions: concurrency,
      maxConcurrentActivityTaskPolls: Math.min(concurrency, 2),
    }),
    await Worker.create({
      ...taking,
      taskQueue: queue,
      maxConcurrentActivityTaskExecutions: FOLLOW_UPS_AT_ONCE,
      maxConcurrentActivityTaskPolls: 1,
    }),
  ];

  const leaving = AbortSignal.any([drain, retired.signal]);
  const ended = runWorkers(workflows, takers, leaving);
  if (!leaving.aborted)
    options.onReady({ machine: name, address: cluster.connection.address, namespace, taskQueue });
  const failure = await ended;
  await connection.close();
  if (failure) throw unreachable(cluster, failure.reason);
  retired.signal.throwIfAborted();
}

import type { EventEmitter } from "node:events";
import { harmlessLine } from "../../core/plain-text.js";
import { withSdk } from "../../jobs/temporal-sdk.js";
import { stateFolderFor } from "../../journal/state-folder.js";
import type { SurfaceChoice } from "../../surface/registry.js";
import { DEFAULT_TASK_QUEUE } from "../../temporal/options.js";
import { EXIT, type Invocation, report, warn } from "../invocation.js";

interface ServeFlags {
  address?: string;
  namespace?: string;
  taskQueue?: string;
  concurrency?: number;
  surface?: SurfaceChoice;
}

const DEFAULT_CONCURRENCY = 4;

/** A hang-up only ever drains: when the multiplexer dies, the running tasks finish headless. */
export function stopOnSignals(signals: EventEmitter = process): { drain: AbortSignal; halt: AbortSignal } {
  const [drain, halt] = [new AbortController(), new AbortController()];
  // A hang-up does not count as the first request, because herdr follows its hang-up with SIGTERM.
  let isSecond = false;
  const onSignal = (): void => {
    if (halt.signal.aborted) process.exit(EXIT.cancelled);
    warn(
      isSecond
        ? "Stopping the running tasks."
        : "Taking no more tasks, and finishing those that run. Press Ctrl-C again to stop them.",
    );
    (isSecond ? halt : drain).abort();
    isSecond = true;
  };
  signals.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  signals.on("SIGHUP", () => drain.abort());
  return { drain: drain.signal, halt: halt.signal };
}

export default async function serve(invocation: Invocation<ServeFlags>): Promise<number> {
  const { options, cwd, env } = invocation;
  const temporal = await withSdk("serve", () => import("../../temporal/serve.js"));
  const { drain, halt } = stopOnSignals();
  await temporal.serve({
    address: options.address,
    namespace: options.namespace,
    taskQueue: options.taskQueue ?? DEFAULT_TASK_QUEUE,
    concurrency: options.concurrency ?? DEFAULT_CONCURRENCY,
    surface: options.surface ?? "auto",
    stateDir: stateFolderFor({ cwd, env, stateDir: options.stateDir }),
    ...{ cwd, env, drain, halt },
    onReady: (serving) => {
      const { taskQueue, address, namespace, machine } = serving;
      const line = `Serving ${taskQueue} at ${address} (namespace ${namespace}) as ${machine}, in ${cwd}.`;
      report(invocation, serving, harmlessLine(line));
    },
    // These lines go to stderr, because an error in writing to stdout can end the process.
    tell: (line) => warn(harmlessLine(line)),
  });
  return halt.aborted ? EXIT.cancelled : EXIT.success;
}

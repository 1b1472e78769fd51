import { loadClientConnectConfig } from "@temporalio/envconfig";
import { usageError } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { reasonOf } from "../jobs/replies.js";
import type { Whereto } from "./options.js";

type Loaded = ReturnType<typeof loadClientConnectConfig>;

export interface Cluster {
  namespace: string;
  connection: Loaded["connectionOptions"] & { address: string };
}

/** Temporal's own settings, as its CLI reads them. An address or a namespace given to paneward overrides them. */
export function clusterOf({ address, namespace }: Whereto, env: Environment): Cluster {
  let loaded: Loaded;
  try {
    loaded = loadClientConnectConfig({ overrideEnvVars: env });
  } catch (error) {
    const message = `Temporal's settings cannot be read: ${reasonOf(error)}`;
    throw usageError(
      "temporal_settings",
      message,
      "Check the TEMPORAL_ variables and the files that they name.",
    );
  }
  const { connectionOptions } = loaded;
  return {
    namespace: namespace ?? loaded.namespace ?? "default",
    connection: { ...connectionOptions, address: address ?? connectionOptions.address ?? "localhost:7233" },
  };
}

export function unreachable({ connection, namespace }: Cluster, error: unknown): Error {
  // The SDK's own message is the same for a wrong key as for a dead server.
  const cause = (error as Error | null)?.cause ?? error;
  return usageError(
    "temporal_unreachable",
    `Temporal at ${connection.address} (namespace ${namespace}) cannot be used: ${reasonOf(cause)}`,
    "Check the address and the TEMPORAL_ variables. To try it on one machine: temporal server start-dev",
  );
}

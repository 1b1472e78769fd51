import { SURFACE_CHOICES } from "../../surface/registry.js";
import type { CommandSpec } from "../command-spec.js";

export const MACHINE_COMMANDS: CommandSpec[] = [
  {
    usage: "serve",
    summary: "Run tasks from a Temporal task queue on this machine",
    examples: ["serve --address temporal.internal:7233 --task-queue builds", "serve --concurrency 8"],
    options: [
      { flags: "--address <host:port>", help: "the server (default: TEMPORAL_ADDRESS, else localhost:7233)" },
      { flags: "--namespace <name>", help: "the namespace (default: TEMPORAL_NAMESPACE, else default)" },
      { flags: "--task-queue <name>", help: "the queue to take tasks from (default: paneward)" },
      { flags: "--concurrency <n>", help: "how many tasks at once (default: 4)", kind: "count" },
      { flags: "--surface <surface>", help: "where to show tasks", choices: SURFACE_CHOICES },
    ],
    scope: "folder",
    load: () => import("../commands/serve.js"),
  },
];

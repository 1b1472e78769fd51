import { pathToFileURL } from "node:url";
import { refusal } from "../../core/errors.js";
import { hasEnded } from "../../core/select.js";
import type { JobWork } from "../../core/team.js";
import type { BuiltInModule, BuiltInProvider, JobProvider } from "../../jobs/provider.js";
import { reasonOf } from "../../jobs/replies.js";
import { notPassed } from "../../jobs/require-providers.js";
import { withSdk } from "../../jobs/temporal-sdk.js";
import { ownProgram } from "../../os/own-programs.js";
import { withDeadline } from "../../os/timer.js";
import type { RunnerContext } from "../context.js";

const LOAD_DEADLINE_MS = 60_000;
const REQUIRED = ["start", "status", "reattach", "result"] as const;
const OPTIONAL = ["followUp", "find", "cancel"] as const;

export function checkProvider(name: string, candidate: unknown): JobProvider {
  const members = Object(candidate) as Record<string, unknown>;
  const wanted = [...REQUIRED, ...OPTIONAL.filter((method) => members[method])];
  const missing = wanted.filter((method) => typeof members[method] !== "function");
  if (missing.length === 0) return candidate as JobProvider;
  throw refusal(
    "bad_job_provider",
    `The job provider "${name}" has no function ${missing.join(", ")}.`,
    `A provider is an object with ${REQUIRED.join(", ")}; a module gives it as its default export.`,
  );
}

async function importProvider(name: string, path: string): Promise<unknown> {
  try {
    return (await withDeadline("It", LOAD_DEADLINE_MS, () => import(pathToFileURL(path).href))).default;
  } catch (error) {
    const message = `The job provider "${name}" cannot be loaded from ${path}: ${reasonOf(error)}`;
    throw refusal("bad_job_provider", message, "");
  }
}

/** A run's job providers, each loaded once. */
export class Providers {
  readonly #context: RunnerContext;
  readonly #loaded = new Map<string, Promise<JobProvider>>();
  readonly #opened: BuiltInProvider[] = [];

  constructor(context: RunnerContext) {
    this.#context = context;
    const { setup, state } = context.store;
    // Providers are loaded early, because a module may be gone by the time that its task starts. A failure to load is
    // reported when the task starts.
    for (const { id, work } of setup.team.tasks) {
      const task = state.tasks.get(id);
      if (work.kind === "job" && task && !hasEnded(task)) this.get(work).catch(() => {});
    }
  }

  get({ provider: name, options }: JobWork): Promise<JobProvider> {
    const { jobProviders, store } = this.#context;
    const modules = store.setup.team.jobProviders;
    if (Object.hasOwn(jobProviders, name))
      return this.#once([name], async () => checkProvider(name, jobProviders[name]));
    const path = Object.hasOwn(modules, name) ? modules[name] : undefined;
    if (path) return this.#once([name], async () => checkProvider(name, await importProvider(name, path)));
    // Each set of options gets its own provider. The options name the cluster, and `status` and `find` get no options.
    if (name === "temporal") return this.#once([name, options], () => this.#loadTemporal(options));
    return Promise.reject(notPassed(name));
  }

  #once(key: unknown[], load: () => Promise<JobProvider>): Promise<JobProvider> {
    const provider = this.#loaded.get(JSON.stringify(key)) ?? load();
    this.#loaded.set(JSON.stringify(key), provider);
    return provider;
  }

  async #loadTemporal(options: JobWork["options"]): Promise<JobProvider> {
    // The Temporal provider is loaded as a separate module, so that this code does not depend on Temporal's SDK.
    const env = this.#context.env();
    const url = pathToFileURL(ownProgram("temporal-provider.js", env)[1]).href;
    const module: BuiltInModule = await withSdk("run", () => import(url));
    const provider = module.default(options, env);
    this.#opened.push(provider);
    return provider;
  }

  /** Closes what paneward itself opened. */
  async close(): Promise<void> {
    await Promise.all(this.#opened.map((provider) => provider.close()));
  }
}

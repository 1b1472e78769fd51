import { pathToFileURL } from "node:url";
import { refusal } from "../core/errors.js";
import { withDeadline } from "../process/timer.js";
import type { RunnerContext } from "../runner/context.js";
import type { JobProvider } from "./provider.js";
import { reasonOf } from "./replies.js";
import { notPassed } from "./require-providers.js";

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

/** A run's job providers, each loaded when a task first needs it. */
export class Providers {
  readonly #context: RunnerContext;
  readonly #loaded = new Map<string, Promise<JobProvider>>();
  #closeBuiltIn = async (): Promise<void> => {};

  constructor(context: RunnerContext) {
    this.#context = context;
  }

  get(name: string): Promise<JobProvider> {
    const provider = this.#loaded.get(name) ?? this.#load(name).then((found) => checkProvider(name, found));
    this.#loaded.set(name, provider);
    return provider;
  }

  async #load(name: string): Promise<unknown> {
    const { jobProviders, store } = this.#context;
    if (Object.hasOwn(jobProviders, name)) return jobProviders[name];
    const path = new Map(Object.entries(store.setup.team.jobProviders)).get(name);
    if (path !== undefined) return importProvider(name, path);
    throw notPassed(name);
  }

  close(): Promise<void> {
    return this.#closeBuiltIn();
  }
}

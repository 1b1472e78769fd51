import { join } from "node:path";
import * as z from "zod/mini";
import { LIMITS } from "../core/limits.js";
import { kindOf } from "./paths.js";
import { readTextFile } from "./reader/text.js";

/** A step that a project's own files point to. */
export interface Step {
  id: string;
  run: string;
}

/** Null where the file is missing or unreadable: it then says nothing about the project. */
type Read = (name: string) => string | null;
type Has = (name: string) => boolean;

const USUAL_STEPS = ["lint", "typecheck", "check", "build", "test"];

const LOCK_FILES = [
  ["pnpm-lock.yaml", "pnpm"],
  ["yarn.lock", "yarn"],
  ["bun.lock", "bun"],
  ["bun.lockb", "bun"],
] as const;

const TOOLCHAINS = {
  "Cargo.toml": { lint: "cargo clippy", build: "cargo build", test: "cargo test" },
  "go.mod": { lint: "go vet ./...", build: "go build ./...", test: "go test ./..." },
};

const manifest = z.object({
  scripts: z.optional(z.record(z.string(), z.unknown())),
  packageManager: z.optional(z.string()),
});

function readManifest(read: Read): z.infer<typeof manifest> {
  try {
    return manifest.parse(JSON.parse(read("package.json") ?? "{}"));
  } catch {
    return {};
  }
}

function nodeSteps(read: Read, has: Has): Step[] {
  const { scripts = {}, packageManager = "" } = readManifest(read);
  const tool =
    /^(npm|pnpm|yarn|bun)@/.exec(packageManager)?.[1] ?? LOCK_FILES.find(([file]) => has(file))?.[1] ?? "npm";
  // `npm init` writes a test script that only fails.
  const ids = USUAL_STEPS.filter((id) => scripts[id] && !String(scripts[id]).includes("no test specified"));
  return ids.map((id) => ({ id, run: `${tool} run ${id}` }));
}

function makeSteps(read: Read): Step[] {
  const makefile = read("GNUmakefile") ?? read("Makefile") ?? read("makefile") ?? "";
  const ids = USUAL_STEPS.filter((id) => new RegExp(`^${id} *:(?!:?=)`, "m").test(makefile));
  return ids.map((id) => ({ id, run: `make ${id}` }));
}

function toolchainSteps(_read: Read, has: Has): Step[] {
  return Object.entries(TOOLCHAINS)
    .filter(([file]) => has(file))
    .flatMap(([, steps]) => Object.entries(steps).map(([id, run]) => ({ id, run })));
}

function pythonSteps(read: Read, has: Has): Step[] {
  const settings = ["pyproject.toml", "setup.cfg", "requirements.txt", "requirements-dev.txt"]
    .map(read)
    .join("\n");
  const prefix = has("uv.lock") ? "uv run " : has("poetry.lock") ? "poetry run " : "";
  const tools = [
    { id: "lint", run: `${prefix}ruff check`, isUsed: /\bruff\b/.test(settings) || has("ruff.toml") },
    { id: "typecheck", run: `${prefix}mypy .`, isUsed: /\bmypy\b/.test(settings) || has("mypy.ini") },
    { id: "test", run: `${prefix}pytest`, isUsed: /\bpytest\b/.test(settings) || has("pytest.ini") },
  ];
  return tools.filter(({ isUsed }) => isUsed).map(({ id, run }) => ({ id, run }));
}

/** How the project in `folder` is checked, built and tested. Its own scripts beat a language's habits. */
export function findSteps(folder: string): Step[] {
  const has: Has = (name) => kindOf(join(folder, name)) === "file";
  const read: Read = (name) => {
    try {
      return readTextFile(join(folder, name), LIMITS.teamFileBytes);
    } catch {
      return null;
    }
  };
  const finders = [nodeSteps, makeSteps, toolchainSteps, pythonSteps];
  const found = finders.flatMap((find) => find(read, has));
  return USUAL_STEPS.flatMap((id) => found.find((step) => step.id === id) ?? []);
}

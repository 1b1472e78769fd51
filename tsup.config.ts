import { rmSync } from "node:fs";
import { defineConfig, type Options } from "tsup";
import { licenceNotices } from "./scripts/licence-notices.mjs";

rmSync("dist", { recursive: true, force: true });

const shared: Options = {
  target: "node20.19",
  platform: "node",
  removeNodeProtocol: false,
  // What every command or run loads is bundled: finding and reading its many files costs more than the rest of a start.
  noExternal: ["zod", "commander", "string-width", "js-yaml"],
  esbuildPlugins: [licenceNotices("dist/THIRD-PARTY-NOTICES.txt")],
};

const LAUNCH = "src/os/launch.ts";

/** Makes a bundle the function that the launcher calls, in ASCII, which takes no decoding and half the memory. */
function forLauncher(code: string): { code: string } {
  const body = code
    .replace(/(?<![\w.$])import\(/g, "importModule(")
    .replace(/[^\x00-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return { code: `(function (require, __filename, importModule) {${body}\n})` };
}

// The programs find each other by these names, in one folder. As CommonJS they start without the module loader.
export default defineConfig([
  {
    ...shared,
    entry: { paneward: LAUNCH, runner: LAUNCH, keeper: LAUNCH, view: "src/keeper/view.ts" },
    format: "cjs",
  },
  {
    ...shared,
    entry: {
      "paneward.bundle": "src/cli/main.ts",
      "runner.bundle": "src/runner/main.ts",
      "keeper.bundle": "src/keeper/main.ts",
    },
    format: "cjs",
    shims: true,
    plugins: [{ name: "for-launcher", renderChunk: forLauncher }],
  },
  {
    ...shared,
    entry: {
      index: "src/index.ts",
      testing: "src/testing/index.ts",
      "pi-extension": "src/agents/pi/extension.ts",
    },
    format: "esm",
    splitting: true,
  },
  {
    ...shared,
    // `serve` hands it to Temporal's own bundler, whose sandbox has no place for shared chunks.
    entry: { "temporal-workflow": "src/jobs/temporal/workflow.ts" },
    format: "esm",
  },
]);

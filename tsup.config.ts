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

export default defineConfig([
  {
    ...shared,
    // The programs find each other by these names, in one folder.
    entry: {
      paneward: "src/cli/main.ts",
      runner: "src/runner/main.ts",
      "pi-extension": "src/agents/pi/extension.ts",
      index: "src/index.ts",
      testing: "src/testing/index.ts",
    },
    format: "esm",
    splitting: true,
    banner: {
      // For bundled CommonJS packages that require Node's own modules.
      js: 'const require = globalThis.process.getBuiltinModule("node:module").createRequire(import.meta.url);',
    },
  },
  {
    ...shared,
    // One is in every pane and one in every run. As CommonJS they start without the module loader.
    entry: { keeper: "src/keeper/main.ts", view: "src/keeper/view.ts" },
    format: "cjs",
    shims: true,
  },
  {
    ...shared,
    // `serve` hands it to Temporal's own bundler, whose sandbox has no place for the banner above.
    entry: { "temporal-workflow": "src/jobs/temporal/workflow.ts" },
    format: "esm",
  },
]);

import { rmSync } from "node:fs";
import { defineConfig, type Options } from "tsup";
import { licenceNotices } from "./scripts/licence-notices.mjs";

rmSync("dist", { recursive: true, force: true });

const shared: Options = {
  target: "node20.19",
  platform: "node",
  removeNodeProtocol: false,
  // All but the native library is bundled. Finding and reading many files costs more than the rest of a start, and
  // a run must not depend on files that an upgrade takes away.
  noExternal: [/^(?!@temporalio\/|koffi$)/],
  external: [/^@temporalio\//],
  esbuildPlugins: [licenceNotices("dist/THIRD-PARTY-NOTICES.txt")],
};

/** Bundled CommonJS packages ask for Node's own modules with it. */
const WITH_REQUIRE = {
  js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);',
};

const LAUNCH = "src/os/launcher.ts";

/** Makes a bundle the function that the launcher or `requireCompiled` calls, in ASCII, which takes no decoding and half the memory. */
function forLauncher(code: string): { code: string } {
  const body = code
    .replace(/(?<![\w.$])import\(/g, "importModule(")
    .replace(/[^\x00-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return { code: `(function (require, __filename, importModule, module) {${body}\n})` };
}

const launched: Options = {
  ...shared,
  format: "cjs",
  shims: true,
  plugins: [{ name: "for-launcher", renderChunk: forLauncher }],
};

// The programs find each other by these names, in one folder. As CommonJS they start without the module loader.
export default defineConfig([
  {
    ...shared,
    entry: {
      paneward: "src/cli/launch.ts",
      runner: LAUNCH,
      keeper: LAUNCH,
      view: "src/keeper/view.ts",
      emulator: "src/keeper/terminal/emulator.ts",
      acp: "src/agents/acp/sdk.ts",
      "shell-reader": "src/rules/shell/reader.ts",
    },
    format: "cjs",
  },
  {
    ...launched,
    entry: {
      "paneward.bundle": "src/cli/main.ts",
      "quick.bundle": "src/cli/quick.ts",
      "runner.bundle": "src/runner/main.ts",
    },
    // These are large, and a run waits for each to be read.
    minify: process.env.PANEWARD_READABLE_BUILD === undefined,
    // Node prints the line at which a crash happened.
    esbuildOptions: (options) => {
      options.lineLimit = 200;
    },
  },
  {
    ...launched,
    entry: {
      "keeper.bundle": "src/keeper/main.ts",
      mcp: "src/mcp/server.ts",
      prices: "src/agents/prices/list.ts",
    },
  },
  {
    ...shared,
    entry: {
      index: "src/index.ts",
      testing: "src/testing/index.ts",
    },
    format: "esm",
    splitting: true,
    banner: WITH_REQUIRE,
  },
  {
    ...shared,
    entry: { "pi-extension": "src/agents/pi/extension.ts" },
    format: "esm",
    splitting: true,
    banner: WITH_REQUIRE,
    // The copy that outlasts an upgrade takes its chunks by this name.
    esbuildOptions: (options) => {
      options.chunkNames = "pi-[name]-[hash]";
    },
  },
  {
    ...shared,
    // `serve` hands the workflow to Temporal's own bundler, whose sandbox has no place for shared chunks.
    entry: {
      "temporal-workflow": "src/temporal/workflow.ts",
      "temporal-provider": "src/temporal/provider.ts",
    },
    format: "esm",
    splitting: false,
  },
]);

#!/usr/bin/env node
import { compileBundle, saveSoon } from "./compiled.js";

// Built as NAME.cjs for each of paneward's programs, this runs NAME.bundle.cjs.

const EXIT_USAGE = 3;

// V8 compiles only the functions that are called, so each command has a cache of its own.
const command = /^[a-z]+$/.exec(process.argv[2] ?? "")?.[0] ?? "main";
const { script, save } = compileBundle(__filename.replace(/cjs$/, "bundle.cjs"), command);

// An agent ends its MCP server with a signal, after which no handler of the exit runs.
if (save && command === "mcp") saveSoon(save);
else if (save) {
  process.once("exit", (code) => {
    if (code === EXIT_USAGE) return;
    // `paneward done` causes its own worker to be ended at this moment. SIGTERM would leave half a cache file each
    // time.
    process.on("SIGTERM", () => {});
    save();
  });
}

// Cached code cannot use `import()`, so the build makes the bundle call the function that is passed here.
script.runInThisContext()(require, __filename, (specifier: string) => import(specifier));

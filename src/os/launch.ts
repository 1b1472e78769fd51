import { dirname, join } from "node:path";
import { compileBundle, evaluateBundle, saveSoon } from "./compiled.js";

const EXIT_USAGE = 3;

/** Runs the NAME.bundle.cjs that lies beside the launcher, and gives the bundle's exports. */
export function launch(launcher: string, name: string): unknown {
  // V8 compiles only the functions that are called, so each command has a cache of its own.
  const command = /^[a-z]+$/.exec(process.argv[2] ?? "")?.[0] ?? "main";
  const { script, save } = compileBundle(join(dirname(launcher), `${name}.bundle.cjs`), command);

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
  return evaluateBundle(script, require, launcher).exports;
}

#!/usr/bin/env node
import { codeOf } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { fail } from "./fail.js";
import type { Invocation } from "./invocation.js";

const words = process.argv.slice(2);
const [name, ...args] = words;
const env = { ...process.env } as Environment;

// A worker reports completion also after its pane has gone.
if (name === "done") process.on("SIGHUP", () => {});

for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (!["EPIPE", "EIO"].includes(codeOf(error) ?? "")) throw error;
    // The reader has gone, as after `| head`, or the terminal has. A run goes on without us.
    if (stream === process.stdout) process.exit(process.exitCode ?? 0);
  });
}

/** Workers call these all the time, so where there is nothing to parse, the parser is not loaded. */
function quickCommand(): Promise<{ default(invocation: Invocation): Promise<number> }> | null {
  if (name === "hook") return import("./commands/hook.js");
  if (args.some((arg) => arg.startsWith("-"))) return null;
  if (name === "note" && args.length > 0) return import("./commands/note.js");
  return name === "done" ? import("./commands/done.js") : null;
}

try {
  const quick = await quickCommand();
  process.exitCode = quick
    ? await quick.default({ args, options: {}, cwd: ".", env })
    : await (await import("./program.js")).runProgram(words, env);
} catch (error) {
  const ours = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  process.exitCode =
    name === "dispatch"
      ? (await import("./commands/dispatch.js")).printRefusal(error)
      : fail(error, ours.includes("--json"));
}

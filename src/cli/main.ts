import { codeOf } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import type { Spares } from "../os/spares.js";
import { fail } from "./fail.js";
import { EXIT, type Invocation, warn } from "./invocation.js";

const words = process.argv.slice(2);
const [name, ...args] = words;
const env = { ...process.env } as Environment;
let exitCode: number | undefined;

// A worker must be able to report completion even after its pane has gone.
if (name === "done") process.on("SIGHUP", () => {});

// A reader may close the pipe early, as `head` does, and the command must still finish and give its exit code. Commands
// that only print use `pour`, which exits at that point.
process.stderr.on("error", () => {});
process.stdout.on("error", (error) => {
  if (codeOf(error) === "EPIPE") return;
  // The terminal has gone, or the disk is full. A run goes on without us.
  if (codeOf(error) !== "EIO") warn(`paneward: Its output cannot be written: ${error.message}.`);
  process.exit(codeOf(error) === "EIO" ? (exitCode ?? EXIT.failed) : EXIT.failed);
});

/** Workers call these commands all the time. So if there are no options to parse, the parser is not loaded. */
function quickCommand(): Promise<{ default(invocation: Invocation): Promise<number> }> | null {
  if (name === "hook") return import("./commands/hook.js");
  if (name === "acp") return import("./commands/acp.js");
  if (name === "step") return import("./commands/step.js");
  if (args.some((arg) => arg.startsWith("-"))) return null;
  if (name === "note" && args.length > 0) return import("./commands/note.js");
  return name === "done" ? import("./commands/done.js") : null;
}

async function main(spares: Spares | undefined): Promise<number> {
  try {
    const quick = await quickCommand();
    if (quick) return await quick.default({ args, options: {}, cwd: ".", env });
    return await (await import("./program.js")).runProgram(words, { env, spares });
  } catch (error) {
    if (name === "dispatch") return (await import("./commands/dispatch.js")).printRefusal(error);
    const ours = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
    return fail(error, ours.includes("--json"));
  } finally {
    spares?.dismiss();
  }
}

export function runCommand(spares: Spares | undefined): void {
  // Node exits if the command waits for something that can no longer happen. Such an exit must count as a failure.
  process.exitCode = EXIT.failed;
  void main(spares).then((code) => {
    exitCode = process.exitCode = code;
  });
}

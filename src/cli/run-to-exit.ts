import { codeOf } from "../core/errors.js";
import { fail } from "./fail.js";
import { EXIT, warn } from "./invocation.js";

/** Runs the one command of this process, shows what it throws, and sets the exit code. */
export function runToExit(words: string[], command: () => Promise<number>): void {
  let exitCode: number | undefined;
  // A worker must be able to report completion even after its pane has gone.
  if (words[0] === "done") process.on("SIGHUP", () => {});

  // A reader may close the pipe early, as `head` does, and the command must still finish and give its exit code.
  // Commands that only print use `pour`, which exits at that point.
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error) => {
    if (codeOf(error) === "EPIPE") return;
    // The terminal has gone, or the disk is full. A run goes on without us.
    if (codeOf(error) !== "EIO") warn(`paneward: Its output cannot be written: ${error.message}.`);
    process.exit(codeOf(error) === "EIO" ? (exitCode ?? EXIT.failed) : EXIT.failed);
  });

  // Node exits if the command waits for something that can no longer happen. Such an exit must count as a failure.
  process.exitCode = EXIT.failed;
  const ours = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  void command()
    .catch((error) => fail(error, ours.includes("--json")))
    .then((code) => {
      exitCode = process.exitCode = code;
    });
}

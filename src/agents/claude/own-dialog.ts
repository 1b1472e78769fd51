import { tailEntries } from "../../journal/tail.js";
import { watchFile } from "../../os/watch.js";
import { sizeOf } from "../files.js";
import { at, textAt } from "../json.js";
import { inputOf, type ToolCall } from "../tool-call.js";

/** How long a hook that Claude Code has told to end waits for the transcript to say why. */
const LAST_LOOK_MS = 1500;

/**
 * Watches for the person's answer in the dialog that Claude Code shows while the hook runs. No hook is told of that
 * answer, but the transcript has it. Returns whether the person approved, or null if the hook was ended for another
 * reason. A lost pane ends the hook just as a refusal does, and then the call must stay pending.
 */
export function answerInOwnDialog(
  transcript: string,
  call: ToolCall,
  signal: AbortSignal,
): Promise<boolean | null> {
  return new Promise((resolve) => {
    const isThisCall = (recorded: unknown): boolean =>
      inputOf({ tool: textAt(recorded, "name") ?? "", input: at(recorded, "input") }) === inputOf(call);
    const look = tailEntries(transcript, sizeOf(transcript), (entry) => {
      if (textAt(entry, "type") === "call-started" && isThisCall(entry)) resolve(true);
      if (textAt(entry, "type") === "declined-call" && isThisCall(at(entry, "call"))) resolve(false);
    });
    watchFile(transcript, look, signal);
    const onEnded = (): unknown => setTimeout(resolve, LAST_LOOK_MS, null).unref();
    process.once("SIGTERM", onEnded);
    signal.addEventListener("abort", () => process.off("SIGTERM", onEnded), { once: true });
  });
}

import { tailEntries } from "../../journal/tail.js";
import { watchFile } from "../../os/watch.js";
import { sizeOf } from "../files.js";
import { at, textAt } from "../json.js";
import { inputOf, type ToolCall } from "../tool-call.js";

/** How long a hook that Claude Code has told to end waits for the transcript to say why. */
const LAST_LOOK_MS = 1500;

/**
 * Claude Code shows its own dialog while the hook runs, and tells no hook of the answer. Its transcript
 * has it. Gives whether the person approved, or null when the hook was ended for another reason: a lost
 * pane ends it in the same way as a refusal does, and that call must stay pending.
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

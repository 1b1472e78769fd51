import { clearLine, cursorTo } from "node:readline";
import { StringDecoder } from "node:string_decoder";
import type { Run } from "../../api/run.js";
import { messageOf } from "../../core/errors.js";
import type { AttemptKey } from "../../core/events/index.js";
import { harmless } from "../../core/plain-text.js";
import { readLines } from "./lines.js";
import type { Stay } from "./task-watch.js";

const MOVE = "/ui";
const HELP = `[This agent works headless. Type a message for it, or ${MOVE} to move it into its own UI; Ctrl-C leaves]`;

/** Shows a headless agent's conversation, and passes on what the person types, until `over` aborts. */
export async function chat(run: Run, { taskId, attempt }: AttemptKey, over: AbortSignal): Promise<Stay> {
  const { stdout } = process;
  const left = new AbortController();
  stdout.write(`${HELP}\n`);
  const lines = readLines(`message, or ${MOVE}> `, over).once("close", () => left.abort());
  const print = (text: string): void => {
    if (text === "") return;
    clearLine(stdout, 0);
    cursorTo(stdout, 0);
    stdout.write(harmless(text));
    if (!left.signal.aborted) lines.prompt(true);
  };
  const showing = (async () => {
    const decoder = new StringDecoder();
    for await (const chunk of run.logs(taskId, { attempt, follow: true, signal: left.signal }))
      print(decoder.write(Buffer.from(chunk)));
  })();
  for await (const typed of lines) {
    const line = typed.trim();
    try {
      if (line === MOVE) await run.open(taskId, { move: true });
      else if (line !== "") await run.steer(taskId, line);
      print(
        line === MOVE
          ? "[moving]\n"
          : line === ""
            ? `${HELP}\n`
            : "[sent; it reads that after its next tool call]\n",
      );
    } catch (error) {
      print(`[not sent: ${messageOf(error)}]\n`);
    }
  }
  await showing;
  stdout.write("\n");
  return over.aborted ? "stays" : "left";
}

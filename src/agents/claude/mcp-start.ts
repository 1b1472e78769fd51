// In a pane, Claude Code sends its first prompt without waiting for MCP servers, and so without their tools.
// It does wait for hooks. The server's answers are copied to a file, where a hook can see that it is up.
import { join } from "node:path";
import { tailEntries } from "../../journal/tail.js";
import { watchFile } from "../../os/watch.js";
import { at } from "../json.js";

/** A policy may keep the server from starting at all. */
const PATIENCE_MS = 15_000;

const answersFile = (attemptDir: string): string => join(attemptDir, "mcp-answers.jsonl");

export function withAnswersCopied(server: string[], attemptDir: string): string[] {
  return ["/bin/sh", "-c", '"$@" | tee "$0"', answersFile(attemptDir), ...server];
}

export async function toolsListed(attemptDir: string): Promise<void> {
  const file = answersFile(attemptDir);
  const over = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  await new Promise<void>((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS);
    const look = tailEntries(file, 0, (answer) => at(answer, "result.tools") && resolve());
    watchFile(file, look, over.signal);
    look();
  });
  clearTimeout(timer);
  over.abort();
}

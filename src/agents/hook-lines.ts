// The server's side of the lines that `os/hook-line.ts` describes.

import { execFile } from "node:child_process";
import { constants, mkdirSync, openSync, renameSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { Environment } from "../core/team.js";
import { hookLineFolder } from "../os/hook-line.js";
import { systemEnv } from "../os/own-programs.js";
import { LineSplitter } from "../wire/lines.js";
import { MAX_MESSAGE_BYTES, tolerateErrors } from "../wire/messages.js";
import { checkSocketFolder } from "../wire/socket-folder.js";
import { runQuickHook } from "./quick-hook.js";

/** An agent runs the hooks of parallel tool calls at once. One that finds no free line starts a process. */
const LINE_COUNT = 4;

/** Gives an empty line for a hook that is left to a process of its own. */
async function answerTo(request: string | null, env: Environment, signal: AbortSignal): Promise<string> {
  const [head = "", caller, token] = /^(\d+) (\S+) /.exec(request ?? "") ?? [];
  if (request === null || token !== env.PANEWARD_TOKEN) return "\n";
  const output = await runQuickHook(request.slice(head.length), env, signal);
  return output === null ? "\n" : `${caller} ${output}\n`;
}

function openFifo(path: string, access: number): number {
  return openSync(path, access | constants.O_NONBLOCK | constants.O_NOFOLLOW);
}

/** Serves the next hook that takes the line, until that hook has gone. `onOpen` lets hooks know of the line. */
async function serveOne(
  inFile: string,
  outFile: string,
  env: Environment,
  onOpen: () => void,
): Promise<void> {
  const requests = new Socket({ fd: openFifo(inFile, constants.O_RDONLY), writable: false }).unref();
  const gone = new AbortController();
  let answers: Socket | undefined;
  try {
    answers = tolerateErrors(
      new Socket({ fd: openFifo(outFile, constants.O_RDWR), readable: false }),
    ).unref();
    onOpen();
    const splitter = new LineSplitter(MAX_MESSAGE_BYTES);
    let isAsked = false;
    for await (const chunk of requests) {
      const [request] = splitter.push(chunk);
      if (request === undefined || isAsked) continue;
      isAsked = true;
      void answerTo(request, env, gone.signal).then((answer) => answers?.write(answer));
    }
  } finally {
    gone.abort();
    requests.destroy();
    answers?.destroy();
  }
}

async function serveLine(line: string, env: Environment): Promise<never> {
  const [inFile, outFile] = [`${line}.in`, `${line}.out`];
  await serveOne(`${line}.new`, outFile, env, () => renameSync(`${line}.new`, inFile));
  for (;;) await serveOne(inFile, outFile, env, () => rmSync(`${line}.taken`, { force: true }));
}

/**
 * Answers the quick hooks of this process's attempt. The lines do not keep the process alive. Only Linux has them: on
 * macOS, a large write to a FIFO never wakes its reader.
 */
export async function serveHookLines(env: Environment): Promise<void> {
  const folder = hookLineFolder(env);
  if (process.platform !== "linux" || !checkSocketFolder(dirname(folder))) return;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lines = Array.from({ length: LINE_COUNT }, (_, index) => join(folder, `${process.pid}-${index}`));
  const fifos = lines.flatMap((line) => [`${line}.new`, `${line}.out`]);
  await promisify(execFile)("mkfifo", ["-m", "600", ...fifos], { env: systemEnv() });
  await Promise.all(lines.map((line) => serveLine(line, env)));
}

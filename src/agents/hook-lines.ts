// The server's side of the lines that `os/hook-line.ts` describes.

import { closeSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import type { Environment } from "../core/team.js";
import { type HookLine, LINES_FOLDER, nameOfLine, serverOfLine } from "../os/hook-line.js";
import { identify, systemTable } from "../os/identity.js";
import { INSTALL, isLastingCopy } from "../os/install.js";
import { once } from "../os/once.js";
import { openPipe } from "../os/pipe.js";
import { IS_LINUX } from "../os/platform.js";
import { LineSplitter } from "../wire/lines.js";
import { MAX_MESSAGE_BYTES, tolerateErrors } from "../wire/messages.js";
import { runQuickHook } from "./quick-hook.js";

/** An agent runs the hooks of parallel tool calls at once. One that finds no free line starts a process. */
const LINE_COUNT = 4;

const FOLDER = join(INSTALL, LINES_FOLDER);

async function answerTo(request: string | null, env: Environment, signal: AbortSignal): Promise<string> {
  const head = `${env.PANEWARD_TOKEN} `;
  const output = request?.startsWith(head)
    ? await runQuickHook(request.slice(head.length), env, signal)
    : null;
  return output === null ? "no\n" : `ok ${output}\n`;
}

/** Opens a line, and serves the hook that takes it until that hook has gone. */
async function serveOne(server: HookLine["server"], serial: string, env: Environment): Promise<void> {
  const [inward, outward] = [openPipe(), openPipe()];
  closeSync(outward.readFd);
  // A pipe with no writer is at its end, so ours stays until the hook has opened its own.
  const leaveToHook = once(() => closeSync(inward.writeFd));
  const requests = new Socket({ fd: inward.readFd, writable: false }).unref();
  const answers = tolerateErrors(new Socket({ fd: outward.writeFd, readable: false })).unref();
  const file = join(
    FOLDER,
    nameOfLine(env, { server, requestFd: inward.readFd, answerFd: outward.writeFd, serial }),
  );
  const gone = new AbortController();
  try {
    writeFileSync(file, "");
    const splitter = new LineSplitter(MAX_MESSAGE_BYTES);
    let isAsked = false;
    for await (const chunk of requests) {
      leaveToHook();
      const [request] = splitter.push(chunk);
      if (request === undefined || isAsked) continue;
      isAsked = true;
      void answerTo(request, env, gone.signal).then((answer) => answers.write(answer));
    }
  } finally {
    gone.abort();
    // In this order: a hook that takes the line late then sees that it is gone.
    for (const path of [file, `${file}.taken`]) rmSync(path, { force: true });
    leaveToHook();
    requests.destroy();
    answers.destroy();
  }
}

/** An agent ends its MCP server with a signal, so servers leave their lines' files behind. */
function removeDeadLines(): void {
  const table = systemTable();
  for (const name of readdirSync(FOLDER).sort()) {
    const { pid, startTime } = serverOfLine(name);
    if (table.get(pid)?.startTime !== startTime) rmSync(join(FOLDER, name), { force: true });
  }
}

/** Answers the quick hooks of this process's attempt. The lines do not keep the process alive. */
export async function serveHookLines(env: Environment): Promise<void> {
  if (!IS_LINUX || !isLastingCopy()) return;
  mkdirSync(FOLDER, { recursive: true, mode: 0o700 });
  removeDeadLines();
  const server = identify(process.pid);
  const serveInTurn = async (_: unknown, place: number): Promise<never> => {
    for (let count = 0; ; count++) await serveOne(server, `${place}.${count}`, env);
  };
  await Promise.all(Array.from({ length: LINE_COUNT }, serveInTurn));
}

import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const PATIENCE_MS = 30_000;

const SCRIPT = `
const socket = require("node:net").connect(process.argv.at(-2));
const onTerminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
socket.write(JSON.stringify({ words: process.argv.slice(2), onTerminal }) + "\\n");
socket.on("data", () => socket.write("here\\n"));
socket.on("close", () => process.exit());
`;

/** A running stand-in for paneward's view. Like the real one, it dies on SIGHUP or when its socket closes. */
export interface ProbeView {
  /** The arguments that it was started with. */
  words: string[];
  onTerminal: boolean;
  answers(): Promise<boolean>;
  /** Resolves once its process has ended. */
  ended(): Promise<void>;
  /** Tells it to exit. */
  end(): void;
}

/** Awaits a promise, and fails with a message where the test would otherwise hang. */
export async function within<T>(what: string, promise: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`Gave up waiting until ${what}.`)), PATIENCE_MS);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** Hands out argvs for panes, and reports on the programs that they start. */
export class ProbeViews {
  // macOS's usual temporary folder leaves little room in a socket's path, so keep the names short.
  private readonly folder = mkdtempSync(join(tmpdir(), "pw-"));
  private readonly script = join(this.folder, "view.cjs");
  private readonly socketPath = join(this.folder, "s");
  private readonly arrivals = new EventEmitter().setMaxListeners(0);
  private readonly sockets = new Set<Socket>();
  private readonly listener = createServer((socket) => this.greet(socket));

  constructor() {
    writeFileSync(this.script, SCRIPT);
    this.listener.listen(this.socketPath);
  }

  /** The argv has the real view's shape: `env` executes Node, and the last word is unique. */
  prepare(extraWords: string[] = []): { argv: string[]; started(): Promise<ProbeView> } {
    const id = randomUUID();
    const arrival = once(this.arrivals, id).then(([view]) => view as ProbeView);
    const launcher = ["/usr/bin/env", "-u", "NODE_OPTIONS", "-u", "NODE_EXTRA_CA_CERTS", process.execPath];
    return {
      argv: [...launcher, this.script, ...extraWords, this.socketPath, id],
      started: () => within("the pane's program has started", arrival),
    };
  }

  dispose(): void {
    for (const socket of this.sockets) socket.destroy();
    this.listener.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private greet(socket: Socket): void {
    this.sockets.add(socket);
    const closed = new Promise<void>((resolve) => socket.on("close", () => resolve()));
    // A killed program resets its socket, and "close" follows.
    const lines = createInterface({ input: socket }).on("error", () => undefined);
    socket.on("error", () => undefined);
    lines.once("line", (line) => {
      const hello = JSON.parse(line) as Pick<ProbeView, "words" | "onTerminal">;
      const view: ProbeView = {
        ...hello,
        answers: () => {
          const answer = new Promise<boolean>((resolve) => lines.once("line", () => resolve(true)));
          socket.write("?");
          return within("the pane's program answers", Promise.race([answer, closed.then(() => false)]));
        },
        ended: () => within("the pane's program has ended", closed),
        end: () => void socket.end(),
      };
      this.arrivals.emit(hello.words.at(-1) ?? "", view);
    });
  }
}

// `opencode acp` is a front for opencode's own HTTP server, and leaves out three things that the server tells: each
// call's usage, the retries, and a subagent's requests for permission, on which the turn would hang.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import type { Environment } from "../../core/team.js";
import { reservePort } from "../../os/port.js";
import { LineSplitter, parseObject } from "../../wire/lines.js";
import { Breakdown } from "../acp/failure.js";

const HOST = "127.0.0.1";
const LONGEST_EVENT_BYTES = 32 * 1024 * 1024;

/** The server of one opencode process. */
export class Server {
  readonly #port: number;
  readonly #cwd: string;
  readonly #password = randomUUID();

  private constructor(port: number, cwd: string) {
    this.#port = port;
    this.#cwd = cwd;
  }

  /** opencode does not say which port it has taken, so it is given a free one. */
  static async plan(cwd: string): Promise<Server> {
    return new Server(await reservePort(HOST), cwd);
  }

  get args(): string[] {
    return ["--hostname", HOST, "--port", String(this.#port)];
  }

  get env(): Environment {
    return { OPENCODE_SERVER_USERNAME: "paneward", OPENCODE_SERVER_PASSWORD: this.#password };
  }

  async #open(path: string, signal: AbortSignal, body?: object): Promise<IncomingMessage> {
    const sent = request({
      host: HOST,
      port: this.#port,
      path: `${path}?directory=${encodeURIComponent(this.#cwd)}`,
      method: body ? "POST" : "GET",
      auth: `paneward:${this.#password}`,
      headers: { "content-type": "application/json" },
      agent: false,
      signal,
    });
    // Once the answer has begun, its own stream tells of an error.
    const [answer] = (await once(
      sent.on("error", () => {}).end(body && JSON.stringify(body)),
      "response",
    )) as [IncomingMessage];
    if (answer.statusCode === 200) return answer;
    answer.destroy();
    throw new Breakdown(`opencode's server refused ${path} (${answer.statusCode}).`, "preflight_failed");
  }

  async ask(path: string, signal: AbortSignal, body?: object): Promise<unknown> {
    return JSON.parse(await text(await this.#open(path, signal, body)));
  }

  /** Returns once the events have begun to come. `onEnd` is called when they stop. */
  async subscribe(take: (event: unknown) => void, onEnd: () => void, signal: AbortSignal): Promise<void> {
    const lines = new LineSplitter(LONGEST_EVENT_BYTES);
    const events = (await this.#open("/event", signal)).on("error", () => {}).on("close", onEnd);
    events.on("data", (chunk: Buffer) => {
      for (const line of lines.push(chunk)) if (line?.startsWith("data:")) take(parseObject(line.slice(5)));
    });
  }
}

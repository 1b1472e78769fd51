import { connect, type Socket } from "node:net";
import { requestLine } from "./client.js";

/** A hand-off takes a fraction of a second. A server that is still away after these is dead. */
const RECONNECT_DELAYS_MS = [20, 50, 100, 200, 400, 800, 1600, 3200];
/** A subscription that lasts this long earns the next one a fresh set of tries. */
const STEADY_MS = 1000;

/**
 * Notices, without polling, that the server's process has been replaced. It holds a subscription only for
 * the sake of its end, and calls `onConnected` each time that a server takes it up.
 */
export class HandOffWatch {
  private connection: Socket | null = null;
  private timer: NodeJS.Timeout | null = null;

  constructor(
    private readonly socket: string,
    private readonly onConnected: () => void,
  ) {}

  start(): void {
    if (!this.connection && !this.timer) this.subscribe(0);
  }

  stop(): void {
    if (this.timer) clearTimeout(this.timer);
    this.connection?.destroy();
    this.timer = null;
    this.connection = null;
  }

  private subscribe(failures: number): void {
    const connection = connect(this.socket).unref();
    let answeredAtMs = Number.POSITIVE_INFINITY;
    this.timer = null;
    this.connection = connection;
    connection.write(requestLine("events.subscribe", { subscriptions: [] }));
    connection.once("data", () => {
      answeredAtMs = performance.now();
      this.onConnected();
    });
    // "close" follows every error.
    connection.on("error", () => undefined);
    connection.on("close", () => {
      if (this.connection !== connection) return;
      this.connection = null;
      const failed = performance.now() - answeredAtMs > STEADY_MS ? 0 : failures;
      const delayMs = RECONNECT_DELAYS_MS[failed];
      if (delayMs !== undefined) this.timer = setTimeout(() => this.subscribe(failed + 1), delayMs).unref();
    });
  }
}

import { connect, type Socket } from "node:net";
import { requestLine } from "./client.js";

/** A hand-off takes a fraction of a second. A server that is still away after all these delays is dead. */
const RECONNECT_DELAYS_MS = [20, 50, 100, 200, 400, 800, 1600, 3200];
/** After a subscription has lasted this long, reconnecting starts again from the first delay. */
const STEADY_MS = 1000;

/**
 * Notices, without polling, that something may have changed. It calls `onNews` for an event of one of `types`,
 * and each time that a server takes the subscription up, as a new one does after a hand-off.
 */
export class Subscription {
  private connection: Socket | null = null;
  private timer: NodeJS.Timeout | null = null;

  constructor(
    private readonly socket: string,
    private readonly types: string[],
    private readonly onNews: () => void,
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
    connection.write(
      requestLine("events.subscribe", { subscriptions: this.types.map((type) => ({ type })) }),
    );
    connection.once("data", () => {
      answeredAtMs = performance.now();
    });
    connection.on("data", this.onNews);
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

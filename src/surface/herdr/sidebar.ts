import type { PaneLabel, Warn } from "../provider.js";
import { call, tolerate } from "./client.js";
import type { PaneRecord } from "./pane-record.js";
import type { HerdrServer } from "./server.js";
import { Subscription } from "./subscription.js";
import { paneTitle, plain } from "./text.js";

interface Entry {
  record: PaneRecord;
  /** Null for an adopted pane, until herdr has said what it shows. */
  report: { agent: string; state: PaneLabel["activity"] } | null;
  title: string | null;
  /** The stamp of the server that has been sent this entry. */
  toldStamp: string | null;
  sending: Promise<void>;
}

/** Keeps each pane's title, and its state in herdr's sidebar. A hand-off drops states, so they are sent again. */
export class Sidebar {
  private readonly entries = new Map<string, Entry>();
  private readonly watch: Subscription;

  constructor(
    private readonly server: HerdrServer,
    private readonly lifetime: AbortSignal,
    private readonly warn: Warn,
  ) {
    this.watch = new Subscription(server.socket, [], () => this.restore());
    lifetime.addEventListener("abort", () => this.watch.stop());
  }

  show(record: PaneRecord, label: PaneLabel, signal: AbortSignal): Promise<void> {
    const entry = this.track(record);
    entry.report = { agent: plain(label.task) || "task", state: label.activity };
    entry.title = paneTitle(label);
    return this.enqueue(entry, () => this.send(entry, signal));
  }

  /**
   * Reads the state that an earlier provider left in the sidebar. If a hand-off comes before the next label, that state
   * is sent again.
   */
  adopt(record: PaneRecord): Promise<void> {
    const entry = this.track(record);
    return this.enqueue(entry, async () => {
      const pane_id = await this.server.lastKnownId(record, this.lifetime);
      if (pane_id === null) return this.forget(record);
      const { agent, agent_status } = (await call(record.socket, "pane.get", { pane_id }, this.lifetime))
        .pane;
      const state = agent_status === "working" || agent_status === "blocked" ? agent_status : "idle";
      if (agent) entry.report ??= { agent, state };
    });
  }

  forget(record: PaneRecord): void {
    this.entries.delete(record.view);
    if (this.entries.size === 0) this.watch.stop();
  }

  private track(record: PaneRecord): Entry {
    const blank = { record, report: null, title: null, toldStamp: null, sending: Promise.resolve() };
    const entry = this.entries.get(record.view) ?? blank;
    this.entries.set(record.view, entry);
    if (!this.lifetime.aborted) this.watch.start();
    return entry;
  }

  private restore(): void {
    for (const entry of this.entries.values()) {
      this.enqueue(entry, async () => {
        if (entry.toldStamp !== this.server.stamp()) await this.send(entry, this.lifetime);
      }).catch((error) => this.warn("herdr's sidebar could not be restored.", error));
    }
  }

  /** Runs one pane's updates in order. A failure goes to the caller, and does not hold up the next update. */
  private enqueue(entry: Entry, step: () => Promise<void>): Promise<void> {
    const done = entry.sending.then(step);
    entry.sending = done.catch(() => undefined);
    return done;
  }

  private async send(entry: Entry, signal: AbortSignal): Promise<void> {
    const { record } = entry;
    if (!entry.report) return;
    entry.toldStamp = null;
    const found = await this.server.locateQuickly(record, signal);
    if (found.fate === "unknown") return;
    if (found.fate !== "alive") return this.forget(record);
    const { title } = entry;
    const stamp = this.server.stamp();
    const report = {
      pane_id: found.paneId,
      // herdr resumes any agent whose session it was told of, so a report must never name a session.
      source: "paneward",
      ...entry.report,
      // Orders the reports, since a request that timed out may still run later. It is taken from the clock, so that a
      // resumed run's reports come after the earlier runner's.
      seq: Math.round((performance.timeOrigin + performance.now()) * 1000),
    };
    await Promise.all([
      call(record.socket, "pane.report_agent", report, signal),
      title && call(record.socket, "pane.rename", { pane_id: found.paneId, label: title }, signal),
    ]).catch(tolerate("pane_not_found"));
    entry.toldStamp = stamp;
  }
}

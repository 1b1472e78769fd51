import { dirname } from "node:path";
import type { Run } from "../../api/run.js";
import type { RunEvent } from "../../core/events/index.js";
import type { Stage } from "./stage.js";
import { CUES, VICTIM, WORKERS } from "./team.js";

/** The caption for an event, if it has one. Each caption fits one line of an 80-column terminal. */
function captionFor(event: RunEvent): string | null {
  if (event.type === "run.finished")
    return event.data.status === "succeeded" ? "All done: a pane was lost, but no work." : null;
  if (!("taskId" in event) || event.taskId !== VICTIM) return null;
  if (event.type === "task.requeued")
    return `${VICTIM} has lost its pane, and carries on headless from where it stopped.`;
  if (event.type === "task.succeeded" && event.attempt > 1) return `${VICTIM} has finished without its pane.`;
  const warns =
    event.type === "worker.noted" && event.attempt === 1 && event.data.text.startsWith(CUES.warning);
  return warns ? `Watch ${VICTIM}: its pane is about to be closed, halfway through.` : null;
}

export interface Audience {
  /** Called once the workers are in their panes. `arrange` adds the dashboard to their window. */
  onReady(arrange: () => Promise<void>): Promise<void>;
  onEvent(event: RunEvent): void;
  onCaption(text: string): Promise<void>;
}

/** Follows the run to its end, tells its story, and closes the victim's pane on its cue. */
export async function direct(run: Run, stage: Stage, audience: Audience): Promise<void> {
  const panes = new Map<string, string>();
  for await (const event of run.events()) {
    audience.onEvent(event);
    if (event.type === "surface.spawned" && !panes.has(event.taskId)) {
      const { paneId } = event.data;
      if (panes.set(event.taskId, paneId).size === WORKERS.length) {
        await audience.onCaption("Three workers, each in a live tmux pane. Ctrl-C stops the demo.");
        await audience.onReady(() => stage.arrange(paneId, dirname(dirname(run.dir))));
      }
    }
    const pane = panes.get(VICTIM);
    if (!pane) continue;
    const caption = captionFor(event);
    if (caption) await audience.onCaption(caption);
    // The person may have closed the pane already.
    if (event.type === "worker.noted" && event.attempt === 1 && event.data.text.startsWith(CUES.loss))
      await stage.closePane(pane).catch(() => {});
  }
}

import type { Run } from "../../api/run.js";
import { describeLoss } from "../../core/decide/settle.js";
import type { RunEvent } from "../../core/events/index.js";
import { formatDuration, plural } from "../../core/format.js";
import { harmlessLine } from "../../core/plain-text.js";
import { commandFor, type RunAddress } from "../../core/quote.js";
import { statusWords } from "../../core/report/facts.js";
import { describeLanding } from "../../core/report/steps.js";
import { UNATTENDED } from "../../core/unattended.js";
import { addressOf } from "../run-address.js";
import { approvalLines, questionLines } from "./asks.js";
import { LOOKS, type Paint, type Tone } from "./style.js";

const REQUEUES = {
  "surface-lost": "requeued headless, with a resume note",
  "keeper-died": "requeued, with a resume note",
  reboot: "requeued, with a resume note",
  retry: "failed, and is retried",
  cooldown: "waits for its agent's cool-down",
  message: "takes another turn, for a steering message",
  check: "failed its check, and is sent back to mend that",
  land: "could not land, and is sent back to mend that",
  open: "moves into its own UI",
};

function sentenceOf(event: RunEvent, run: RunAddress): [Tone | null, string] | null {
  const from = (untilMs: number): string => formatDuration(untilMs - Date.parse(event.ts));
  switch (event.type) {
    case "task.added":
      return [null, event.data.parent === null ? "added" : `added by ${event.data.parent}`];
    case "task.started":
      return event.data.headlessReason ? ["yellow", `runs headless: ${event.data.headlessReason}`] : null;
    case "worker.started":
      return [
        null,
        `started (${event.data.surface}${event.attempt > 1 ? `, attempt ${event.attempt}` : ""})`,
      ];
    case "step.started":
      if (event.data.step === "land") return [null, "is landing"];
      return event.data.step === "check" ? [null, "runs its check"] : null;
    case "group.expanded":
      return [
        null,
        event.data.members.length === 0 ? "has no items" : `has ${plural(event.data.members.length, "item")}`,
      ];
    case "task.reused":
      return ["green", `keeps its success from run ${event.data.runId}`];
    case "service.ready":
      return [null, "is ready"];
    case "service.released":
      return [null, "is stopped, since no task needs it any more"];
    case "task.lost_service":
      return ["yellow", `is stopped, since the service ${event.data.service} has ended`];
    case "task.landed":
      return ["green", describeLanding({ ...event.data, moved: event.data.commit !== event.data.previous })];
    case "job.started":
      return [null, `started as job ${event.data.jobId}${event.data.url ? ` (${event.data.url})` : ""}`];
    case "job.doubted":
    case "job.unreachable":
      return event.data.reason === null
        ? [null, "its provider answers again"]
        : ["yellow", event.data.reason];
    case "worker.noted":
      return ["dim", event.data.text];
    case "worker.blocked":
      return event.data.block && ["yellow", event.data.block.message];
    case "worker.lost":
    case "surface.degraded":
      return ["yellow", describeLoss(event.data.cause)];
    case "surface.spawn_failed":
      return ["yellow", `runs headless, since no pane could be opened: ${event.data.reason}`];
    case "surface.locked_out":
      return [
        "yellow",
        `The surface is locked out, and new tasks run headless. To lift that: ${commandFor(run, "unlock")}`,
      ];
    case "task.requeued":
      return ["yellow", REQUEUES[event.data.cause]];
    case "task.fell_over":
      return ["yellow", `leaves ${event.data.from} (${event.data.reason}) for its next agent`];
    case "recovery.scheduled":
      return [
        "yellow",
        `${event.data.errorClass}; recovery ${event.data.count} in ${from(event.data.dueAtMs)}`,
      ];
    case "backpressure.started":
      return [
        "yellow",
        `${event.data.account} cools down for ${from(event.data.untilMs)} (${event.data.errorClass}).`,
      ];
    case "backpressure.released":
      return [null, `${event.data.account} answers again.`];
    case "agent.prompted":
      if (event.data.afresh)
        return ["yellow", "starts afresh, since its session was never saved, or is gone"];
      return event.data.resumed ? [null, "continues its agent's session"] : null;
    case "agent.blocked":
      if (event.data.background)
        return ["yellow", event.data.reason + (event.data.remedy ? ` To end it: ${event.data.remedy}` : "")];
      return ["yellow", `${event.data.reason} To answer: ${commandFor(run, "attach", event.taskId)}`];
    case "question.answered":
      return event.data.by === UNATTENDED ? ["yellow", `asked ${event.data.id}, and nobody is there`] : null;
    case "agent.erred":
      return ["yellow", `${event.data.message} To go on: ${commandFor(run, "open", event.taskId)}`];
    case "task.succeeded":
      return ["green", "succeeded"];
    case "task.failed":
    case "task.cancelled":
    case "task.skipped":
    case "task.needs_attention": {
      const status = event.type.slice("task.".length) as keyof typeof LOOKS;
      return [LOOKS[status].tone, `${statusWords(status)}: ${event.data.error.message}`];
    }
    default:
      return null;
  }
}

/** Gives a function that tells in plain lines what an event means to whoever is watching a run. */
export function progressTeller(run: Run, paint: Paint): (event: RunEvent) => string[] {
  let attachCommand: string | undefined;
  return (event) => {
    if (event.type === "approval.requested" || event.type === "question.asked") {
      const { approvals, questions } = run.inbox({ taskId: event.taskId, status: "pending" });
      const isIt = ({ id }: { id: string }): boolean => id === event.data.id;
      return [
        ...approvals.filter(isIt).flatMap((call) => approvalLines(addressOf(run), call, paint)),
        ...questions.filter(isIt).flatMap((question) => questionLines(addressOf(run), question, paint)),
      ];
    }
    if (event.type === "approval.decided" && event.data.status === "denied") {
      const { id, by } = event.data;
      const call = run
        .inbox({ taskId: event.taskId, status: "denied" })
        .approvals.find((one) => one.id === id);
      const text = harmlessLine(`${id} is denied by ${by}: ${call?.summary ?? ""}`);
      return [`[${harmlessLine(event.taskId)}] ${paint("yellow", text)}`];
    }
    if (event.type === "task.started" && event.data.attended) {
      const [open, finish] = ["open", "finish"].map((verb) => commandFor(addressOf(run), verb, event.taskId));
      return [harmlessLine(`[${event.taskId}] stays open for you. To talk: ${open}. To end it: ${finish}`)];
    }
    if (event.type === "surface.spawned" && event.data.pane.attachCommand !== attachCommand) {
      attachCommand = event.data.pane.attachCommand;
      return attachCommand ? [`To see the panes: ${harmlessLine(attachCommand)}`] : [];
    }
    const [tone, sentence] = sentenceOf(event, addressOf(run)) ?? [];
    if (sentence === undefined) return [];
    const text = tone ? paint(tone, harmlessLine(sentence)) : harmlessLine(sentence);
    return ["taskId" in event ? `[${harmlessLine(event.taskId)}] ${text}` : text];
  };
}

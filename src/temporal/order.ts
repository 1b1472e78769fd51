import { refusal } from "../core/errors.js";
import { formatBytes, LIMITS } from "../core/limits.js";
import type { JobRequest } from "../jobs/provider.js";
import { type Home, type Order, PAYLOAD_BYTES, PROTOCOL, sizeOf } from "./messages.js";

function workOf({ run, prompt, agent }: JobRequest, isFollowUp: boolean): Order["work"] {
  if (run !== null && prompt === null && !isFollowUp) return { kind: "command", run };
  if (run === null && prompt !== null && (isFollowUp || agent?.tiers.length)) {
    const unset = { tiers: [], model: null, role: null, maxTurns: null, args: [] };
    return { kind: "agent", prompt, ...(agent ?? unset) };
  }
  throw refusal(
    "bad_remote_task",
    "A task on Temporal is either a command or an agent's task.",
    "Give it run, or else agent and prompt.",
  );
}

/** Shortens the longest results until the order fits, so that one task's long output does not fail its dependant. */
function withResultsCut(order: Order): Order {
  const whole = Object.entries(order.results);
  let fit = order;
  for (let kept = LIMITS.resultBytes; kept > 0 && sizeOf(fit) > PAYLOAD_BYTES; ) {
    kept = Math.floor(kept * 0.8);
    const cut = (text: string): string =>
      text.length > kept ? `${text.slice(0, kept)}\n[paneward: cut here to fit through Temporal]` : text;
    fit = { ...order, results: Object.fromEntries(whole.map(([id, text]) => [id, cut(text)])) };
  }
  return fit;
}

/** All that leaves this machine for one task. It throws if the task cannot run remotely. */
export function orderOf(request: JobRequest, silenceMs: number, parent: Home | null): Order {
  const { taskId, agents, baseDir, cwd, env, timeoutMs, worktree, settings, results, ownCwd, policy } =
    request;
  if (worktree && Object.keys(worktree).some((key) => key !== "from")) {
    const message = "A worktree on another machine takes none of base, branch, copy and setup.";
    throw refusal("bad_remote_task", message, "Use worktree: true, or job: false.");
  }
  if (worktree?.from) {
    const message = `The branch of ${worktree.from} may be on another machine, so no worktree can start from it.`;
    throw refusal("bad_remote_task", message, "Push the branch in that task, and fetch it in this one.");
  }
  const order = withResultsCut({
    protocol: PROTOCOL,
    work: workOf(request, parent !== null),
    worktree: worktree !== null,
    ...{ taskId, agents, baseDir, cwd, env, timeoutMs, settings, silenceMs, parent, results, ownCwd, policy },
  });
  const bytes = sizeOf(order);
  if (bytes <= PAYLOAD_BYTES) return order;
  throw refusal(
    "too_large",
    `A task on Temporal may hold ${formatBytes(PAYLOAD_BYTES)}, and this one has ${bytes} bytes.`,
    "Put the long text in a file that the machines have, and name that file in the prompt.",
  );
}

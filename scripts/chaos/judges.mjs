import { only } from "./ledger.mjs";

// Each judge takes what paneward says of one task, and that task's lines of the ledger. It yields [harm, message].

function* judgeAttempts({ id }, entries) {
  let newest = 0;
  for (const { what, attempt, detail } of entries) {
    if (what === "overlap") yield ["overlaps", `attempt ${attempt} of ${id} found a lock held`];
    if (what === "early") yield ["false successes", `${id} went ahead before ${detail} was done or ready`];
    if (what === "accepted") yield ["stale tokens accepted", `${id} used the token of an earlier attempt`];
    if (attempt < newest)
      yield ["overlaps", `attempt ${attempt} of ${id} worked on after attempt ${newest} began`];
    if (attempt > newest) newest = attempt;
  }
}

function* judgeCommand({ id, status, attempts }, entries, { steps }) {
  const finished = only(entries, "finish").some(({ attempt }) => attempt === attempts.length);
  const done = new Set(only(entries, "step").map(({ detail }) => detail));
  if (status === "succeeded" && (!finished || done.size < steps))
    yield ["false successes", `${id} succeeded unfinished, with ${done.size} of ${steps} steps`];
  const reruns = attempts.slice(0, -1).filter(({ outcome }) => outcome === "succeeded");
  if (reruns.length > only(entries, "rerun-asked").length)
    yield ["false successes", `${id} ran again after it had succeeded`];
}

function* judgeHeld(task, entries, expected) {
  yield* judgeCommand(task, entries, expected);
  const { id, status } = task;
  const starts = only(entries, "held-began").length;
  if (starts > 1) yield ["held commands started twice", `the held command of ${id} began ${starts} times`];
  if (starts === 0 && status === "succeeded") yield ["false successes", `${id} never ran its held command`];
  const first = entries.find(({ what }) => what === "approved" || what === "held-began");
  if (expected.needsApproval && first?.what === "held-began")
    yield ["held commands started unapproved", `the held command of ${id} began before it was approved`];
}

function* judgeJob({ id, status }, entries) {
  const starts = only(entries, "job-began").length;
  if (starts > 1) yield ["jobs started twice", `${starts} jobs were started for ${id}`];
  if (status === "succeeded" && only(entries, "job-completed").length === 0)
    yield ["false successes", `${id} succeeded, and its job had not completed`];
}

function* judgeAgent({ id, status }, entries, { steps }) {
  const [saved, calls] = [new Set(), new Set()];
  for (const { what, detail } of entries) {
    if (what === "tool-saved") saved.add(detail);
    if (what !== "tool-ran") continue;
    const [step] = detail.split("/");
    if (saved.has(step) || calls.has(detail))
      yield ["finished tool calls repeated", `${id} ran step ${step} again`];
    calls.add(detail);
  }
  const done = new Set([...calls].map((call) => call.split("/")[0]));
  if (status === "succeeded" && (done.size < steps || only(entries, "answered").length === 0))
    yield ["false successes", `${id} succeeded unfinished, with ${done.size} of ${steps} tool calls`];
}

/** A service has no more to show than its attempts do, and a landing is judged by its branch. */
const JUDGES = {
  command: judgeCommand,
  parent: judgeCommand,
  child: judgeCommand,
  "held command": judgeHeld,
  job: judgeJob,
  agent: judgeAgent,
  service: () => [],
  landing: () => [],
};

/** `expected` is the task's entry in its round's `work`. */
export function* judgeTask(task, expected, ledger) {
  const entries = ledger.filter(({ taskId }) => taskId === task.id);
  if (task.status !== "succeeded")
    yield ["tasks lost", `${task.id} is ${task.status}: ${(task.error ?? task.waiting)?.message}`];
  yield* judgeAttempts(task, entries);
  yield* JUDGES[expected.is](task, entries, expected);
}

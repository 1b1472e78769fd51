import { existsSync, unlinkSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { approveRaced, CLOCK_FAULTS, cancelRaced, erring, FAULTS, killing } from "../faults.mjs";
import { WORKER, workerTask } from "./commands.mjs";

const PROVIDER = fileURLToPath(new URL("job-provider.mjs", import.meta.url));

/** Each adds one piece of work to the team, as the task `id` and whatever goes with that. */
const PIECES = {
  held(stage, { pick, steps }, id) {
    const approvalMode = pick(["manual", "auto"]);
    return {
      tasks: { [id]: { ...workerTask(stage, pick, { steps, manner: "holds" }), approvalMode } },
      work: { [id]: { is: "held command", steps, needsApproval: approvalMode === "manual" } },
    };
  },
  parent: (stage, { pick, steps }, id) => ({
    tasks: { [id]: workerTask(stage, pick, { steps, manner: "adds" }) },
    work: { [id]: { is: "parent", steps }, [`${id}-child`]: { is: "child", steps } },
  }),
  job: (_stage, _dice, id) => ({
    tasks: { [id]: { job: "files", prompt: "Work." } },
    work: { [id]: { is: "job" } },
  }),
  service: (stage, { pick, steps }, id) => ({
    tasks: {
      [id]: {
        run: ["sh", WORKER, stage.folder, "0", "serves"],
        ready: `test -e '${stage.folder}/${id}.ready-'$PANEWARD_ATTEMPT`,
      },
      [`${id}-user`]: workerTask(stage, pick, { steps, manner: "plain", needs: [id] }),
    },
    work: { [id]: { is: "service" }, [`${id}-user`]: { is: "command", steps } },
  }),
};

const workersCommands = (stage) =>
  stage.running("paneward.cjs").filter(({ argv }) => ["hold", "add"].includes(argv[2]));

/** Each `hold` whose command has begun, so that its outcome will be unknown. */
function holdsAtWork(stage) {
  const parents = stage.processes().map(({ parent }) => parent);
  return workersCommands(stage).filter(({ pid, argv }) => argv[2] === "hold" && parents.includes(pid));
}

const jobApiError = erring(5, 300, {
  arm: (stage) => writeFileSync(stage.path("job-error"), ""),
  isArmed: (stage) => existsSync(stage.path("job-error")),
  disarm(stage) {
    try {
      unlinkSync(stage.path("job-error"));
      return true;
    } catch {
      // The provider has taken it.
      return false;
    }
  },
});

/** Held commands, parents with children, external jobs and services, side by side. */
export const MIXED = {
  faults: {
    ...FAULTS,
    ...CLOCK_FAULTS,
    "hold or add killed": killing(2, workersCommands),
    "hold killed while its command ran": killing(5, holdsAtWork),
    "job API error": jobApiError,
    "approve raced": approveRaced,
    "cancel raced": cancelRaced((id) => /^held|-user$/.test(id)),
  },
  mostFaults: 60,
  pace: { mostEntries: 1, longestMs: 300 },
  excuses: ["job_not_started", "service_lost"],
  makeTeam(stage, { random, pick, most }) {
    const order = ["held", "job", "parent", "service", "held", "job"];
    const [tasks, work] = [{}, {}];
    for (let number = 0; number < Math.max(4, most / 5); number++) {
      const name = order[number % order.length];
      const piece = PIECES[name](stage, { pick, steps: 3 + Math.floor(random() * 8) }, `${name}${number}`);
      Object.assign(tasks, piece.tasks);
      Object.assign(work, piece.work);
    }
    const jobProviders = { files: PROVIDER };
    return { team: { concurrency: 4, lockoutAfter: pick([3, 100]), jobProviders, tasks }, work };
  },
};

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { CLOCK_FAULTS, cancelRaced, FAULTS, killing, racing } from "../faults.mjs";
import { only } from "../ledger.mjs";
import { tasksWhose } from "../operator.mjs";

const SCRIPT = fileURLToPath(new URL("lander.sh", import.meta.url));
const TASKS = 8;
const USERS_EDIT = "An edit that the user has not committed.\n";

/** What changed between two commits. It is asked for again and again. */
const diffs = new Map();

const landers = (stage) =>
  stage.running("paneward.cjs").filter(({ argv }) => argv[2] === "step" && argv[3] === "land");

async function makeRepository(stage) {
  const write = (name, text, mode) => writeFileSync(stage.inProject(name), text, { mode });
  writeFileSync(stage.path(".gitconfig"), "[user]\nname = Chaos\nemail = chaos@example.invalid\n");
  write(".gitignore", "team.yaml\nset-up\n");
  write("mine", "");
  for (const args of [
    ["init", "--initial-branch=main"],
    ["add", "."],
    ["commit", "-m", "Start"],
  ])
    await stage.git(...args);
  write("mine", USERS_EDIT);
  const hook = (name, script) => write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  for (const name of ["pre-commit", "post-merge"]) hook(name, `exec sh '${SCRIPT}' hook ${name}`);
  hook("reference-transaction", `grep -q ' refs/heads/main$' || exit 0\nexec sh '${SCRIPT}' hook $1`);
}

/** Each move of the branch so far, oldest first: its tip, and the tasks whose files it changed. */
async function movesOf(stage) {
  // git writes the reflog just before it moves a branch, so one that was killed can leave a move that never was.
  const tip = await stage.git("rev-parse", "main");
  const previous = new Map(
    readFileSync(stage.inProject(".git/logs/refs/heads/main"), "utf8")
      .split("\n")
      .map((line) => line.split(" ", 2).reverse()),
  );
  const moves = [];
  for (let commit = tip; !/^0+$/.test(previous.get(commit)); commit = previous.get(commit)) {
    const range = [previous.get(commit), commit];
    if (!diffs.has(`${range}`))
      diffs.set(`${range}`, await stage.git("diff-tree", "-r", "--name-status", ...range));
    const changes = diffs.get(`${range}`);
    moves.unshift({ commit, changes, tasks: [...new Set(changes.match(/t\d+(?=\.)/g))] });
  }
  return moves;
}

/** What must hold at every moment, whatever has just been killed. */
async function inspect(stage) {
  const findings = [];
  // A copy, since the branch is read after it.
  const events = [...stage.events()];
  const isLocked = () => existsSync(stage.inProject(".git/index.lock"));
  const moves = await movesOf(stage);
  // Read after the branch, since a check notes its pass before the branch moves.
  const passed = only(stage.ledger(), "passed");
  const landed = new Set();
  for (const { commit, changes, tasks } of moves) {
    if (!passed.some(({ detail }) => detail === commit))
      findings.push(["unchecked landings", `the branch moved to ${commit}, on which no check had passed`]);
    if (tasks.length !== 1 || landed.has(tasks[0]) || !/^(A\t\S+\n?){3}$/.test(changes))
      findings.push([
        "landings repeated or undone",
        `${commit} is not the whole work of one new task: ${changes}`,
      ]);
    landed.add(tasks[0]);
  }
  for (const { type, taskId } of events)
    if ((type === "task.succeeded" || type === "task.landed") && !landed.has(taskId))
      findings.push(["false successes", `${taskId} has ${type}, and its work is not on the branch`]);
  if (readFileSync(stage.inProject("mine"), "utf8") !== USERS_EDIT)
    findings.push(["checkouts harmed", "the user's edit was touched"]);

  // While the checkout follows the branch, its index is locked.
  const before = await stage.git("rev-parse", "main");
  if (isLocked()) return findings;
  const status = await stage.git("--no-optional-locks", "status", "--porcelain");
  if (status !== " M mine" && !isLocked() && before === (await stage.git("rev-parse", "main")))
    findings.push(["checkouts harmed", `the checkout is unlocked, and its status is: ${status}`]);
  return findings;
}

async function audit(stage, work) {
  const findings = await inspect(stage);
  const [moves, events] = [await movesOf(stage), stage.events()];
  for (const id of Object.keys(work)) {
    const { commit } = moves.find((move) => move.tasks.includes(id)) ?? {};
    if (
      commit &&
      !events.some(
        ({ type, taskId, data }) => type === "task.landed" && taskId === id && data.commit === commit,
      )
    )
      findings.push(["tasks lost", `the journal does not say that ${id} landed as ${commit}`]);
  }
  if (existsSync(stage.inProject(".git/index.lock")))
    findings.push(["checkouts harmed", "the index is left locked"]);
  for (const path of (await stage.git("worktree", "list")).match(/\S+\.landing/g) ?? [])
    findings.push(["orphans", `${path} outlived the run`]);
  const cutShort = events.filter(
    ({ type, data }) => type === "step.ended" && data.step === "land" && data.outcome !== "succeeded",
  );
  const starts = events.filter(({ type, data }) => type === "step.started" && data.step === "land");
  const activity = {
    "landings started": starts.length,
    "landings cut short": cutShort.length,
    "tasks landed": moves.length,
  };
  return { findings, activity };
}

/** The work has landed already, so neither may move the branch. */
const mergeRaced = racing(0.5, (stage, { pick }) => {
  const id = pick(tasksWhose(stage, "task.succeeded"));
  const merge = ["merge", id];
  return id === undefined ? [] : [merge, merge];
});

/** Eight tasks with a worktree, a check and `merge`, in a checkout with an uncommitted edit. */
export const LANDING = {
  faults: {
    ...FAULTS,
    ...CLOCK_FAULTS,
    "keeper killed": { ...FAULTS["keeper killed"], weight: 3 },
    "everything killed": { ...FAULTS["everything killed"], weight: 1 },
    "landing killed": killing(3, landers),
    "cancel raced": cancelRaced(),
    "merge raced": mergeRaced,
  },
  // A step can meet a disk that is full at one moment, and has room to say so at the next.
  excuses: ["disk_full"],
  mostFaults: 50,
  pace: { mostEntries: 1, longestMs: 400 },
  async makeTeam(stage, { pick }) {
    await makeRepository(stage);
    const [tasks, work] = [{}, {}];
    for (let number = 1; number <= TASKS; number++) {
      tasks[`t${number}`] = {
        run: ["sh", SCRIPT, "work", pick(["commits", "leaves"])],
        merge: { squash: pick([false, true]) },
      };
      work[`t${number}`] = { is: "landing" };
    }
    const defaults = { worktree: { setup: "touch set-up" }, check: ["sh", SCRIPT, "check"] };
    return { team: { concurrency: 4, defaults, tasks }, work };
  },
  inspect,
  audit,
};

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { findOrphans, readLedger } from "./audit.mjs";
import { FAULTS, killOne } from "./faults.mjs";

const SCRIPT = fileURLToPath(new URL("lander.sh", import.meta.url));
const TASKS = 8;
const USERS_EDIT = "An edit that the user has not committed.\n";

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
    const changes = await stage.git("diff-tree", "-r", "--name-status", previous.get(commit), commit);
    moves.unshift({ commit, changes, tasks: [...new Set(changes.match(/t\d+(?=\.)/g))] });
  }
  return moves;
}

/** What must hold at every moment, whatever has just been killed. */
async function inspect(stage) {
  const findings = [];
  const events = stage.events();
  const isLocked = () => existsSync(stage.inProject(".git/index.lock"));
  const moves = await movesOf(stage);
  const passed = readLedger(stage).filter(({ what }) => what === "passed");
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

async function audit(stage, team) {
  const findings = (await findOrphans(stage)).map((name) => ["orphans", `${name} outlived the run`]);
  findings.push(...(await inspect(stage)));
  const { tasks = [] } = JSON.parse((await stage.paneward("status", "--json")).stdout);
  const [moves, ledger, events] = [await movesOf(stage), readLedger(stage), stage.events()];
  for (const id of Object.keys(team.tasks)) {
    const { status = "missing", error } = tasks.find((task) => task.id === id) ?? {};
    if (status !== "succeeded") findings.push(["tasks lost", `${id} is ${status}: ${error?.message}`]);
    const { commit } = moves.find((move) => move.tasks.includes(id)) ?? {};
    if (
      commit &&
      !events.some(
        ({ type, taskId, data }) => type === "task.landed" && taskId === id && data.commit === commit,
      )
    )
      findings.push(["tasks lost", `the journal does not say that ${id} landed as ${commit}`]);
  }
  for (const { taskId } of ledger.filter(({ what }) => what === "overlap"))
    findings.push(["overlaps", `${taskId} was checked for the branch while another task was`]);
  if (existsSync(stage.inProject(".git/index.lock")))
    findings.push(["checkouts harmed", "the index is left locked"]);
  for (const path of (await stage.git("worktree", "list")).match(/\S+\.landing/g) ?? [])
    findings.push(["orphans", `${path} outlived the run`]);
  const cutShort = events.filter(
    ({ type, data }) => type === "step.ended" && data.step === "land" && data.outcome !== "succeeded",
  );
  const starts = events.filter(({ type, data }) => type === "step.started" && data.step === "land");
  const activity = {
    tasks: TASKS,
    "landings started": starts.length,
    "landings cut short": cutShort.length,
    "tasks landed": moves.length,
  };
  return { findings, activity };
}

/** Eight tasks with a check and `merge`, in a checkout with an uncommitted edit. */
export const LANDING = {
  project: "project",
  harms: [
    "tasks lost",
    "overlaps",
    "false successes",
    "orphans",
    "unchecked landings",
    "landings repeated or undone",
    "checkouts harmed",
  ],
  faults: {
    "runner killed": FAULTS["runner killed"],
    "keeper killed": { ...FAULTS["keeper killed"], weight: 3 },
    "landing killed": { weight: 2, inject: (stage, pick) => killOne(landers(stage), pick) },
    "everything killed": { ...FAULTS["everything killed"], weight: 1.5 },
  },
  async makeTeam(stage, { pick }) {
    await makeRepository(stage);
    const tasks = {};
    for (let number = 1; number <= TASKS; number++)
      tasks[`t${number}`] = {
        run: ["sh", SCRIPT, "work", pick(["commits", "leaves"])],
        merge: { squash: pick([false, true]) },
      };
    const defaults = { worktree: { setup: "touch set-up" }, check: ["sh", SCRIPT, "check"] };
    return { concurrency: 4, defaults, tasks };
  },
  /** Faults follow the ledger and not the clock, so that they fall on every step on a machine of any speed. */
  async untilNextFault(stage, random, isOver) {
    const wanted = readLedger(stage).length + 1 + Math.floor(random() * 6);
    while (readLedger(stage).length < wanted && !isOver()) await pause(5);
    await pause(random() * 100);
  },
  inspect,
  audit,
};

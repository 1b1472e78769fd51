import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { importAgentKit } from "../../import-source.mjs";
import { erring, FAULTS } from "../faults.mjs";
import { only } from "../ledger.mjs";

/** Where each agent saves its conversations, within its HOME. */
const SESSIONS = { claude: ".claude/projects", codex: ".codex/sessions", pi: ".pi/agent/sessions" };
const STEPS = 5;
const SAVE_PATIENCE_MS = 3000;

const kits = new Map();
/** The error that each round's model API gives to its next request. */
const nextErrors = new WeakMap();

function loadKit(build) {
  if (!kits.has(build)) kits.set(build, importAgentKit(join(build, "kit")));
  return kits.get(build);
}

function isSaved(folder, text) {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
  return names.some(
    (name) => name.endsWith(".jsonl") && readFileSync(join(folder, name), "utf8").includes(text),
  );
}

/** A tool call has finished once its result is in the agent's saved conversation. Nothing can resume from less. */
async function noteIfSaved(stage, agent, step) {
  const end = performance.now() + SAVE_PATIENCE_MS;
  while (!isSaved(stage.path(SESSIONS[agent]), `DID-${step}-OK`)) {
    if (performance.now() > end) return;
    await pause(50);
  }
  if (
    !only(stage.ledger(), "tool-saved").some(({ taskId, detail }) => taskId === agent && detail === `${step}`)
  )
    stage.note("tool-saved", agent, step);
}

/** A model with no memory. It asks for the first step whose result is not in the conversation that it is sent. */
const modelFor = (stage, kit, agent) => async (request) => {
  const error = nextErrors.get(stage);
  if (nextErrors.delete(stage)) return error === "cut" ? kit.cutShort() : kit.refuse(error);
  let step = 1;
  while (request.results.some((result) => result.includes(`DID-${step}-OK`))) step++;
  if (step > 1) await noteIfSaved(stage, agent, step - 1);
  if (step > STEPS) {
    stage.note("answered", agent);
    return kit.say("Finished.");
  }
  const entry = `tool-ran ${agent} $PANEWARD_ATTEMPT ${step}/${randomUUID()}`;
  return kit.shell(request, `echo "${entry}" >> ${stage.path("ledger")}; echo DID-${step}-"OK"`);
};

const modelApiError = erring(6, 2000, {
  arm: (stage, { pick }) => nextErrors.set(stage, pick([429, 500, 529, "cut"])),
  isArmed: (stage) => nextErrors.has(stage),
  disarm: (stage) => nextErrors.delete(stage),
});

/** Claude Code, Codex and pi themselves, each with a made-up key and a model on loopback. */
export const AGENTS = {
  // No `cancel` races here: after one, `retry` rightly begins a new conversation.
  faults: { ...FAULTS, "model API error": modelApiError },
  mostFaults: 25,
  pace: { mostEntries: 2, longestMs: 3000 },
  excuses: ["rate_limit", "server_error"],
  async missing(build) {
    const { programOf } = await loadKit(build);
    const isInstalled = [...Object.keys(SESSIONS), "node24"].every((name) => existsSync(programOf(name)));
    return isInstalled ? null : "the agents are not installed. `npm run test:real` installs them";
  },
  async makeTeam(stage, { pick, build }) {
    const kit = await loadKit(build);
    await stage.git("init");
    const [agents, tasks, work] = [{}, {}, {}];
    for (const agent of Object.keys(SESSIONS)) {
      const { url, close } = await kit.startModelApi(modelFor(stage, kit, agent));
      stage.onDispose(close);
      agents[agent] = kit.ACCOUNTS[agent]({ home: stage.folder, url, trusted: stage.project });
      tasks[agent] = { agent, prompt: "Take each step.", onSurfaceLoss: pick(["requeue", "continue"]) };
      work[agent] = { is: "agent", steps: STEPS };
    }
    const recovery = { backoff: ["200ms"], cooldown: "1s" };
    return { team: { approvals: { mode: "auto" }, lockoutAfter: 100, recovery, agents, tasks }, work };
  },
};

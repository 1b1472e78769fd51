import { readdirSync } from "node:fs";
import { cacheFolder, importAgentKit } from "../import-source.mjs";
import { runTeam } from "./speed.mjs";

// The agents are the real CLIs, as the tests install them, each with a made-up key and a model on loopback.

const CALLS = 40;
const PROMPT = "Make the files.";

/** Each agent's title, and the flags with which it runs a command by itself, unasked and in no sandbox. */
const BARE = {
  claude: [
    "Claude Code",
    "-p --output-format stream-json --verbose --permission-mode manual --allowedTools Bash",
  ],
  codex: ["Codex", "exec --json --dangerously-bypass-approvals-and-sandbox -"],
  pi: ["pi", "-p --mode json"],
};

const APPROVALS = {
  auto: ["`approvalMode: auto`", { mode: "auto" }],
  rule: ["an allow rule", { allow: ["touch *"] }],
};

async function buildTestSupport() {
  const support = await importAgentKit(cacheFolder("bench"));
  await support.setup();
  return support;
}

let testSupport;

/** Gives the agent's entry for a team file. Its model asks for one file after another, and then stops. */
async function setUp(lab, agent, { asksToLeaveSandbox }) {
  testSupport ??= await buildTestSupport();
  const { ACCOUNTS, say, shell, startModelApi, UNSANDBOXED } = testSupport;
  const api = await startModelApi((request, index) =>
    index < CALLS
      ? shell(request, `touch made-${index}`, asksToLeaveSandbox ? UNSANDBOXED : {})
      : say("Done."),
  );
  lab.afterwards(api.close);
  lab.call(["git", "init"]);
  return ACCOUNTS[agent]({ home: lab.env.HOME, url: api.url, trusted: lab.dir });
}

function expectAll(what, count) {
  if (count !== CALLS) throw new Error(`${count} of ${CALLS} calls were ${what}.`);
}

function expectMade(lab) {
  expectAll("made", readdirSync(lab.dir).filter((name) => name.startsWith("made-")).length);
}

export const AGENTS = Object.entries(BARE).flatMap(([agent, [title, flags]]) =>
  Object.entries(APPROVALS).map(([id, [decider, approvals]]) => ({
    id: `${agent}-${id}`,
    work: `${title}: ${CALLS} tool calls, approved by ${decider}`,
    unit: "ms",
    against: ["bare"],
    target: 1.6,
    tools: {
      async paneward(lab) {
        // Codex asks for approval only to leave its sandbox.
        const agents = { worker: await setUp(lab, agent, { asksToLeaveSandbox: true }) };
        const ms = await runTeam(lab, {
          approvals,
          agents,
          tasks: { t: { agent: "worker", prompt: PROMPT } },
        });
        expectMade(lab);
        expectAll("approved", lab.events().filter(({ type }) => type === "approval.decided").length);
        return ms;
      },
      async bare(lab) {
        const { command, env } = await setUp(lab, agent, { asksToLeaveSandbox: false });
        const ms = await lab.time([...command, ...flags.split(" ")], { env, input: PROMPT });
        expectMade(lab);
        return ms;
      },
    },
  })),
);

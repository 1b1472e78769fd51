import { describe, expect, test } from "vitest";
import { gate, say, shell } from "../../support/agents/model-api.js";
import { ADD_OWN_HOOKS, addOwnExtension, CLAUDE_SETTINGS } from "../../support/agents/own-hooks.js";
import { AGENTS, BOTH_SURFACES, prepareAgent } from "../../support/agents/rig.js";
import { kill } from "../../support/project.js";

const isPi = (agent) => !(agent in ADD_OWN_HOOKS);

/** The user's check takes longer than any pause that paneward makes, and then sends the agent back once. */
async function objectOnce(agent, run, piEvent = "agent_end") {
  const Stop = "[ -e once ] && exit 0; touch once; sleep 3; echo 'Run the tests.' >&2; exit 2";
  if (!isPi(agent)) return ADD_OWN_HOOKS[agent](run, { Stop });
  addOwnExtension(
    run,
    `let once = false;
    pi.on("${piEvent}", async () => {
      if (once) return;
      once = true;
      await new Promise((resolve) => setTimeout(resolve, 3000));
      pi.sendUserMessage("Run the tests.", { deliverAs: "followUp" });
    });`,
  );
}

const answer = ({ text }) => say(text.includes("Run the tests.") ? "Tested." : "Premature.");

async function refusePrompts(agent, surface) {
  const run = await prepareAgent(agent, { surface, script: () => say("Unreachable.") });
  if (isPi(agent)) addOwnExtension(run, 'pi.on("input", () => ({ action: "handled" }));');
  else await ADD_OWN_HOOKS[agent](run, { UserPromptSubmit: "echo No secrets | tr s S >&2; exit 2" });
  run.project.run();
  return run;
}

describe.each(AGENTS)("%s", (agent) => {
  test.each(BOTH_SURFACES)("goes on when the user's slow hook blocks the stop (%s)", async (surface) => {
    const run = await prepareAgent(agent, { surface, script: answer });
    await objectOnce(agent, run);
    run.project.run();
    expect(await run.succeeds()).toMatchObject({ result: "Tested.", attempts: [{ surface }] });
  });

  test("with no runner alive, the later answer still completes the task", async () => {
    const first = gate(say("Premature."));
    const run = await prepareAgent(agent, {
      surface: "tmux",
      script: (request, index) => (index === 0 ? first.promise : answer(request)),
    });
    await objectOnce(agent, run);
    const foreground = run.project.run();
    await run.requested(1);
    // It would resume the run by itself.
    await kill(foreground.child.pid);
    await kill((await run.project.status()).runnerPid);
    first.open();
    expect((await run.event("worker.completed")).data).toMatchObject({ exitCode: 0, result: "Tested." });
    await run.event("worker.ended");
  });

  test("headless, a prompt that the user's hook refuses is a failure that quotes the hook", async () => {
    const run = await refusePrompts(agent, "headless");
    // Codex shows a hook's words only in its UI, so there the hook's command is quoted.
    const quote = { claude: "No SecretS", codex: "echo No secrets" }[agent] ?? "extensions took the prompt";
    expect(await run.ends()).toMatchObject({
      status: "failed",
      error: { message: expect.stringContaining(quote) },
    });
    expect(run.requests).toEqual([]);
  });

  test("in a pane, a prompt that the user's hook refuses leaves the task waiting", async () => {
    const run = await refusePrompts(agent, "tmux");
    const { message, needsPerson } = await run.waitsAfter("agent.blocked");
    expect(message).toContain(isPi(agent) ? "extensions took the prompt" : "No SecretS");
    expect(needsPerson).toBe(true);
  });
});

test("pi goes on when the user's extension objects after pi has settled", async () => {
  const run = await prepareAgent("pi", { surface: "tmux", script: answer });
  await objectOnce("pi", run, "agent_settled");
  run.project.run();
  expect((await run.succeeds()).result).toBe("Tested.");
});

test.each(BOTH_SURFACES)("a hook that stops Claude Code in mid-turn is no success (%s)", async (surface) => {
  const run = await prepareAgent("claude", { surface, script: (request) => shell(request, "true") });
  ADD_OWN_HOOKS.claude(run, { PostToolUse: `echo '{"continue":false,"stopReason":"Not today."}'` });
  run.project.run();
  const problem = surface === "tmux" ? await run.waitsAfter("agent.blocked") : (await run.ends()).error;
  expect(problem?.message).toContain("Not today.");
});

describe("with hooks switched off", () => {
  const script = (request, index) => (index === 0 ? shell(request, "touch made") : say("Made."));

  test.each(BOTH_SURFACES)(
    "Claude Code's task names the setting, and its remedy works (%s)",
    async (surface) => {
      const args = ["--settings", '{"disableAllHooks": false}'];
      const tasks = { mended: { agent: "claude", prompt: "Make it.", args } };
      const run = await prepareAgent("claude", { surface, script, tasks });
      run.project.write(CLAUDE_SETTINGS, '{"disableAllHooks": true}');
      run.project.run();
      expect((await run.ends()).error?.message).toMatch(/disableAllHooks.*\.claude\/settings\.json/);
      await run.succeeds("mended");
      expect([run.read("made"), run.requests.length]).toEqual(["", 2]);
    },
  );

  test("in a way that no file shows, Claude Code's refused calls are no success", async () => {
    const run = await prepareAgent("claude", { script, task: { args: ["--safe-mode"] } });
    run.project.run();
    expect((await run.ends()).error?.message).toMatch(/refused.*hooks.*--safe-mode/);
  });

  test("Codex's task names the setting", async () => {
    const run = await prepareAgent("codex", { script, task: { args: ["--disable", "hooks"] } });
    run.project.run();
    expect((await run.ends()).error?.message).toContain("features.hooks");
    expect(run.requests).toEqual([]);
  });
});

import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { say, usageLimit, writeLine } from "../../support/agents/model-api.js";
import { ADD_OWN_HOOKS, teamOf } from "../../support/agents/own-hooks.js";
import { PROMPT, prepareAgent, startAgent } from "../../support/agents/rig.js";

test.each(["claude", "codex"])("%s's own hook still runs, and its settings are left alone", async (agent) => {
  const run = await prepareAgent(agent, { script: () => say("Over.") });
  const file = await ADD_OWN_HOOKS[agent](run, { UserPromptSubmit: "echo own >> hooked" });
  const before = run.read(file);
  run.project.run();
  await run.succeeds();
  expect([run.read("hooked"), run.read(file)]).toEqual(["own\n", before]);
});

test("a second account of Claude Code takes over from the first, in a session of its own", async () => {
  const run = await prepareAgent("claude", {
    surface: "tmux",
    task: { agent: ["claude", "claude-work"] },
    script: (request) => {
      if (run.events("task.fell_over").length === 0) return usageLimit();
      return say(request.text.includes(PROMPT) ? "Taken over." : "Lost.");
    },
  });
  const team = teamOf(run);
  const { claude } = team.agents;
  team.agents["claude-work"] = { ...claude, env: { ...claude.env, CLAUDE_CONFIG_DIR: "~/.claude-work" } };
  run.project.write("team.yaml", JSON.stringify(team));
  const { HOME } = run.project.env;
  cpSync(join(HOME, ".claude.json"), join(HOME, ".claude-work/.claude.json"));
  run.project.run();
  expect((await run.succeeds()).result).toBe("Taken over.");
  expect(await run.saved("Taken over.")).toContain(join(HOME, ".claude-work/projects"));
});

test("Claude Code's question leaves its task waiting, and the answer in the pane lets it finish", async () => {
  const options = ["Wax", "Oil"].map((label) => ({ label, description: `With ${label}.` }));
  const questions = [{ question: "Which polish?", header: "Polish", multiSelect: false, options }];
  const run = await startAgent("claude", {
    surface: "tmux",
    script: ({ results }) =>
      results.length === 0 ? { tool: "AskUserQuestion", input: { questions } } : say(results[0]),
  });
  const reason = "Claude Code asks a question.";
  await run.event("agent.blocked", { reason });
  expect((await run.waitsAfter("agent.blocked")).message).toContain(reason);
  await run.shows(/Which polish/);
  await run.pressUntil("Enter", "the answer is sent", () => run.requests.length > 1);
  expect((await run.succeeds()).result).toContain("Wax");
});

test("Codex in an untrusted repository is read-only headless, so its edit is held", async () => {
  const run = await startAgent("codex", {
    trusted: false,
    task: { approvalMode: "manual" },
    script: (request, index) => (index === 0 ? writeLine(request, "new.txt", "hi") : say("Over.")),
  });
  const id = await run.held("new.txt");
  expect(run.read("new.txt")).toBeNull();
  await run.cli("approve", id);
  await run.succeeds();
  expect(run.read("new.txt")).toBe("hi\n");
});

test("Codex outside a repository fails with the flag that it wants, and works with it", async () => {
  const run = await prepareAgent("codex", {
    trusted: false,
    tasks: { allowed: { agent: "codex", prompt: PROMPT, args: ["--skip-git-repo-check"] } },
    script: () => say("Over."),
  });
  rmSync(run.project.path(".git"), { recursive: true });
  run.project.run();
  expect((await run.ends()).error.message).toContain("--skip-git-repo-check");
  await run.succeeds("allowed");
});

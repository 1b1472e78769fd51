import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { never, say, shell } from "../../support/agents/model-api.js";
import { AGENTS, BOTH_SURFACES, startAgent } from "../../support/agents/rig.js";

const inBackground = (command) => ({ tool: "Bash", input: { command, run_in_background: true } });

test.each(BOTH_SURFACES)("Claude Code's wake-up leaves its task waiting (%s)", async (surface) => {
  const input = { delaySeconds: 600, reason: "The build is slow.", prompt: "Look at the build." };
  const run = await startAgent("claude", {
    surface,
    script: (_request, index) => (index === 0 ? { tool: "ScheduleWakeup", input } : say("Later.")),
  });
  expect((await run.waitsAfter("agent.blocked")).message).toMatch(/wake-up.*Look at the build/);
});

test.each(BOTH_SURFACES)(
  "Claude Code's server leaves its task waiting, and the remedy lets it finish (%s)",
  async (surface) => {
    const run = await startAgent("claude", {
      surface,
      script({ results, text }) {
        if (results.length === 0) return inBackground("sleep 654 | cat");
        return say(text.includes("task-notification") ? "It has ended." : "It is serving.");
      },
    });
    const { message, remedy } = await run.waitsAfter("agent.blocked");
    expect(message).toContain("sleep 654 | cat");
    expect(remedy).toMatch(/^kill /);
    execSync(remedy);
    expect((await run.succeeds()).result).toBe("It has ended.");
  },
);

test("in a pane, Claude Code hears of a command that ended while it gave its answer", async () => {
  const run = await startAgent("claude", {
    surface: "tmux",
    async script(_request, index) {
      if (index === 0) return inBackground("until [ -e go ]; do sleep 0.1; done");
      if (index > 1) return say("It has ended.");
      run.project.write("go", "");
      await run.saved('"operation":"enqueue"');
      return say("It is running.");
    },
  });
  expect((await run.succeeds()).result).toBe("It has ended.");
});

test.each(AGENTS.filter((agent) => agent !== "claude"))(
  "%s is not woken by a server's end, so its answer finishes the task",
  async (agent) => {
    const command = agent === "codex" ? "sleep 654" : "sleep 654 >/dev/null 2>&1 &";
    const run = await startAgent(agent, {
      surface: "tmux",
      script: (request, index) =>
        index === 0 ? shell(request, command, { yield_time_ms: 300 }) : say("It is serving."),
    });
    expect((await run.succeeds()).result).toBe("It is serving.");
  },
);

const pursueGoal = (_request, index) =>
  [
    { tool: "goals.create_goal", input: { objective: "Make it shine." } },
    say("Half way."),
    { tool: "goals.update_goal", input: { status: "complete" } },
  ][index] ?? say("It shines.");

test("in a pane, Codex goes on until its goal is reached", async () => {
  const run = await startAgent("codex", { surface: "tmux", script: pursueGoal });
  expect((await run.succeeds()).result).toBe("It shines.");
});

test("headless, Codex's exit with an open goal is no success", async () => {
  const run = await startAgent("codex", {
    script: (request, index) => (index < 2 ? pursueGoal(request, index) : never()),
  });
  expect((await run.ends()).error?.message).toMatch(/goal.*Make it shine/);
});

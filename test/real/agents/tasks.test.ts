import { describe, expect, test } from "vitest";
import { say, shell } from "../../support/agents/model-api.js";
import { AGENTS, BOTH_SURFACES, count, startAgent } from "../../support/agents/rig.js";

const LONG_PROMPT = Array.from({ length: 8000 }, (_, line) => `${line}: "é" <b> $HOME \`x\` \\n`).join("\n");

describe.each(AGENTS)("%s", (agent) => {
  test.each(BOTH_SURFACES)("takes a 200 kB prompt whole, calls a tool and finishes (%s)", async (surface) => {
    const run = await startAgent(agent, {
      surface,
      task: { prompt: LONG_PROMPT },
      script: (request) =>
        request.results.length === 0 ? shell(request, "echo ran >> calls") : say("All done."),
    });
    const task = await run.succeeds();
    expect(Buffer.byteLength(LONG_PROMPT)).toBeGreaterThan(200_000);
    expect(count(run.requests[0].text, LONG_PROMPT)).toBe(1);
    expect(run.read("calls")).toBe("ran\n");
    expect(task).toMatchObject({
      result: "All done.",
      attempts: [
        { surface, agent, sessionId: expect.any(String), usage: { inputTokens: 200, outputTokens: 14 } },
      ],
    });
    if (surface === "headless")
      expect((await run.cli("logs", "work")).stdout).toMatch(/^→ .*echo ran.*\n( {2}.*\n)?All done\.$/m);
  });

  test("`paneward note` works from its shell, in a worktree and under its sandbox", async () => {
    const run = await startAgent(agent, {
      // Codex's sandbox lets anything under /tmp be written, which would hide a missing permission.
      definition: agent === "codex" ? { args: ["-c", "sandbox_workspace_write.exclude_slash_tmp=true"] } : {},
      task: { worktree: true },
      script: (request) =>
        request.results.length === 0
          ? shell(request, "paneward note 'Half way.' && git branch --show-current")
          : say(request.results[0]),
    });
    expect((await run.succeeds()).result).toMatch(/paneward\/.*work/);
    expect((await run.cli("events")).stdout).toContain("Half way.");
  });

  test.each(BOTH_SURFACES)(
    "a follow-up continues the conversation, and counts its own tokens (%s)",
    async (surface) => {
      const run = await startAgent(agent, {
        surface,
        task: { prompt: "Remember PLUM." },
        tasks: { next: { followUp: "work", prompt: "Which word?" } },
        script: ({ text }) =>
          say(text.includes("Which word?") ? `Seen ${count(text, "Remember PLUM.")}.` : "Noted."),
      });
      const [first, second] = [await run.succeeds(), await run.succeeds("next")];
      expect(second).toMatchObject({
        result: "Seen 1.",
        attempts: [{ surface, sessionId: first.attempts[0].sessionId, usage: { inputTokens: 100 } }],
      });
    },
  );

  test("a flag that it rejects gives an error with the versions tried", async () => {
    const run = await startAgent(agent, {
      task: { args: ["--no-such-flag"] },
      script: () => say("Unreachable."),
    });
    expect((await run.ends()).error.message).toMatch(/rejected a flag.*--no-such-flag.*tried with/);
    expect(run.requests).toEqual([]);
  });
});

test.each(BOTH_SURFACES)(
  "Claude Code's task lasts until its background command ends (%s)",
  async (surface) => {
    const command = "until [ -e go ]; do sleep 0.1; done";
    const run = await startAgent("claude", {
      surface,
      script({ results, text }) {
        if (results.length === 0) return { tool: "Bash", input: { command, run_in_background: true } };
        return say(text.includes("task-notification") ? "It has ended." : "It is running.");
      },
    });
    await run.turnEnds("It is running.");
    run.project.write("go", "");
    expect((await run.succeeds()).result).toBe("It has ended.");
  },
);

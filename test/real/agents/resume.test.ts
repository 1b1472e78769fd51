import { existsSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { signalQuietly } from "../../../src/os/identity.js";
import { gate, never, say, shell } from "../../support/agents/model-api.js";
import { AGENTS, BOTH_SURFACES, count, PROMPT, startAgent } from "../../support/agents/rig.js";
import { kill } from "../../support/project.js";
import { reboot } from "../../support/reboot.js";

const CALL = "echo ran >> calls; echo TOOL-$((6 * 7))";

/** Calls a tool, and is then in the middle of its turn until `secondReply` comes. Later requests end the turn. */
async function startInMidTurn(agent, options, secondReply = never) {
  const run = await startAgent(agent, {
    surface: "tmux",
    script: (request, index) =>
      index === 0 ? shell(request, CALL) : index === 1 ? secondReply() : say("Finished."),
    ...options,
  });
  await run.requested(2);
  await run.saved("TOOL-42");
  return run;
}

function expectResumed(run, task) {
  const { text, results } = run.requests.at(-1);
  expect(task.result).toBe("Finished.");
  expect(task.attempts[1].sessionId).toBe(task.attempts[0].sessionId);
  expect(count(text, PROMPT)).toBe(1);
  expect(results).toEqual([expect.stringContaining("TOOL-42")]);
  expect(run.read("calls")).toBe("ran\n");
}

describe.each(AGENTS)("%s", (agent) => {
  test("its pane closes in mid-turn: the conversation ends headless, and the tool ran once", async () => {
    const run = await startInMidTurn(agent);
    run.closePane();
    const task = await run.succeeds();
    expect(task.attempts).toMatchObject([
      { surface: "tmux", outcome: "lost", usage: { inputTokens: 100 } },
      { surface: "headless", outcome: "succeeded", usage: { inputTokens: 100 } },
    ]);
    expectResumed(run, task);
    expect(run.requests.at(-1).texts.join("\n")).toMatch(/pane was closed/);
  });

  test("its keeper dies in mid-turn: the conversation goes on", async () => {
    const run = await startInMidTurn(agent, { surface: "headless" });
    process.kill((await run.project.status()).keeperPid, "SIGKILL");
    expectResumed(run, await run.succeeds());
  });

  test("the machine reboots in mid-turn: `resume` continues the conversation", async () => {
    const run = await startInMidTurn(agent, { surface: "headless" });
    // It would resume the run by itself.
    await kill(run.foreground.child.pid);
    await reboot(run.project);
    await run.cli("resume");
    expectResumed(run, await run.succeeds());
    expect(run.requests.at(-1).texts.join("\n")).toMatch(/machine restarted/);
  });

  test("with `onSurfaceLoss: continue`, the same process finishes", async () => {
    const reply = gate(say("Finished."));
    const run = await startInMidTurn(agent, { task: { onSurfaceLoss: "continue" } }, () => reply.promise);
    run.closePane();
    await run.event("surface.degraded");
    reply.open();
    expect(await run.succeeds()).toMatchObject({ result: "Finished.", attempts: [{ outcome: "succeeded" }] });
    expect(run.requests).toHaveLength(2);
  });

  test.each(BOTH_SURFACES)("a follow-up with a worktree goes on in that, on %s", async (surface) => {
    const run = await startAgent(agent, {
      surface,
      tasks: { next: { followUp: "work", prompt: "Go on.", worktree: true } },
      script: (request, index) => (index === 1 ? shell(request, "echo here > mark") : say("Finished.")),
    });
    const { worktree } = await run.succeeds("next");
    expect([existsSync(`${worktree.path}/mark`), run.read("mark")]).toEqual([true, null]);
    expect(count(run.requests.at(-1).text, PROMPT)).toBe(1);
    expect(run.events("agent.prompted").at(-1).data.resumed).toBe(true);
  });

  test("a session that is not on disk starts afresh, with the prompt and the note", async () => {
    const run = await startInMidTurn(agent);
    const { pid } = (await run.task()).attempts[0];
    // Stopped, so that it cannot write its record again on the way out.
    process.kill(-pid, "SIGSTOP");
    rmSync(await run.saved("TOOL-42"));
    process.kill((await run.project.status()).keeperPid, "SIGKILL");
    signalQuietly(-pid, "SIGKILL");
    const { attempts } = await run.succeeds();
    const { text, results } = run.requests.at(-1);
    expect(attempts[1].sessionId).not.toBe(attempts[0].sessionId);
    // The note ends with what was on the screen, which shows the prompt too.
    const [told] = text.split("## Last output");
    expect({ prompts: count(told, PROMPT), results }).toEqual({ prompts: 1, results: [] });
    expect(text).toMatch(/interrupted/);
    expect((await run.foreground.done).stderr).toContain("starts afresh");
  });
});

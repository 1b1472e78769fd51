import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { gate, never, refuse, say, shell } from "../../support/agents/model-api.js";
import { AGENTS, BOTH_SURFACES, PROMPT, startAgent } from "../../support/agents/rig.js";
import { until } from "../../support/until.js";

const COMMAND = "echo one; echo two";
const STEERING = "> A message from the operator of this task:";

/** Without what differs by agent: its shell tool's name, and the warnings that Codex starts with. */
const alike = (text) =>
  text.replace(/^→ .*echo one; echo two.*/m, "→ CALL").replace(/^(Warning:|- To) .*\n/gim, "");
const logsOf = async (run, ...args) => alike((await run.cli("logs", ...args)).stdout);

describe.each(AGENTS)("%s", (agent) => {
  test.each(BOTH_SURFACES)("its log is its conversation: live, followed and kept (%s)", async (surface) => {
    const answer = gate(say("All \x1b[31mdone.\nGoodbye."));
    const run = await startAgent(agent, {
      surface,
      tasks: { next: { followUp: "work", prompt: "And now?" } },
      script(request, index) {
        if (index === 0) return shell(request, COMMAND);
        return index === 1 ? answer.promise : say("Nothing more.");
      },
    });
    await run.event("task.started");
    const follower = run.project.start(["logs", "work", "--follow"]);
    const soFar = `> ${PROMPT}\n→ CALL\n  one\n  two\n`;
    await run.until("the follower shows the call's output", () => follower.output().includes("  two\n"));
    expect(await logsOf(run, "work")).toBe(soFar);

    answer.open();
    await run.succeeds("next");
    const whole = `${soFar}All done.\nGoodbye.\n`;
    expect(alike((await follower.done).stdout)).toBe(whole);
    rmSync(await run.saved("Nothing more."));
    expect(await logsOf(run, "work")).toBe(whole);
    expect(await logsOf(run, "next")).toBe("> And now?\nNothing more.\n");
    expect(await logsOf(run, "work", "--raw")).toContain(surface === "tmux" ? "\x1b[" : '{"type":');
  });

  test("steering and what a person types are prompts in a pane's log", async () => {
    const [call, answer] = [gate(), gate(say("First."))];
    const replies = [
      (request) => call.promise.then(() => shell(request, COMMAND)),
      () => answer.promise,
      never,
      () => say("Typed."),
    ];
    const run = await startAgent(agent, {
      surface: "tmux",
      script: (request, index) => replies[index](request),
    });
    for (const [index, { open }] of [call, answer].entries()) {
      await run.requested(index + 1);
      await run.cli("steer", "work", `Steer ${index + 1}.`);
      open();
    }
    await run.requested(3);
    await run.pressUntil(
      "Escape",
      "the turn is interrupted",
      () => run.events("agent.interrupted")[0],
      10_000,
    );
    await run.type("One more thing");
    await run.pressUntil("Enter", "the prompt is sent", () => run.requests.length > 3);
    await run.saved("Typed.");
    const lines = (await logsOf(run, "work")).split("\n");
    expect(lines.filter((line) => line.startsWith(">"))).toEqual([
      `> ${PROMPT}`,
      STEERING,
      "> Steer 1.",
      "> Steer 2.",
      "> One more thing",
    ]);
    expect(lines.slice(-3)).toEqual(["> One more thing", "Typed.", ""]);
  });

  test("after a lost pane, each attempt shows its own part, also with no copy of it", async () => {
    const run = await startAgent(agent, {
      surface: "tmux",
      script: (request, index) => [() => shell(request, COMMAND), never, () => say("Resumed.")][index](),
    });
    await run.requested(2);
    await until("the output is saved", async () => (await logsOf(run, "work")).includes("  two\n"));
    run.closePane();
    await run.succeeds();
    const first = await logsOf(run, "work", "--attempt", "1");
    expect(first.replace("[The turn was interrupted.]\n", "")).toBe(`> ${PROMPT}\n→ CALL\n  one\n  two\n`);
    expect(await logsOf(run, "work")).toMatch(/^(>.*\n)+Resumed\.\n$/);
    rmSync(`${run.project.runDir()}/tasks/work/1.agent/transcript.jsonl`);
    expect(await logsOf(run, "work", "--attempt", "1")).toBe(first);
  });

  test("the log goes on into a new conversation that a person starts", async () => {
    const run = await startAgent(agent, {
      surface: "tmux",
      task: { interactive: true },
      script: (_request, index) => say(`Answer ${index + 1}.`),
    });
    await run.turnEnds("Answer 1.");
    const follower = run.project.start(["logs", "work", "--follow"]);
    await run.shows(/Answer 1\./);
    await run.type(agent === "claude" ? "/clear" : "/new");
    await run.pressUntil(
      "Enter",
      "the screen is cleared",
      () => !run.screen().split("To continue").at(-1).includes("Answer 1."),
    );
    await run.type("About pears");
    await run.pressUntil("Enter", "the prompt is sent", () => run.requests.length > 1);
    await run.turnEnds("Answer 2.");
    await run.cli("finish", "work");
    await run.succeeds();
    const whole = /^> Polish the brass\.\nAnswer 1\.\n(> \/clear\n)?> About pears\nAnswer 2\.\n$/;
    expect((await follower.done).stdout).toMatch(whole);
    expect(await logsOf(run, "work")).toMatch(whole);
  });

  test("a pane's log tells why the agent failed, with a conversation or without", async () => {
    const run = await startAgent(agent, {
      surface: "tmux",
      tasks: { flag: { agent, prompt: PROMPT, args: ["--no-such-flag"] } },
      script: () => refuse(400, "Too shiny."),
    });
    await run.ends();
    expect(await logsOf(run, "work")).toMatch(/^> Polish the brass\.\n.*Too shiny\./);
    expect(await logsOf(run, "flag")).toMatch(/^[^\x1b\r]*--no-such-flag[^\x1b\r]*$/);
  });
});

import { describe, expect, test } from "vitest";
import { gate, never, say, shell } from "../../support/agents/model-api.js";
import { addOwnExtension } from "../../support/agents/own-hooks.js";
import { AGENTS, BOTH_SURFACES, count, PROMPT, prepareAgent, startAgent } from "../../support/agents/rig.js";

/** Against typing ahead, Claude Code takes back a choice made in a new dialog's first 150 ms. A later one stays. */
async function chooseYes(run) {
  let chosenAtMs = Infinity;
  const hasStayed = () => {
    chosenAtMs = /❯ Yes/.test(run.screen()) ? Math.min(chosenAtMs, Date.now()) : Infinity;
    return Date.now() - chosenAtMs > 2000;
  };
  await run.pressUntil("Down", "Yes stays chosen", hasStayed, 6000);
}

test.each(["claude", "codex", "pi"])(
  "%s at its trust dialog is waiting, and goes on when answered",
  async (agent) => {
    const run = await startAgent(agent, {
      surface: "tmux",
      trusted: false,
      files: { ".pi/settings.json": "{}" },
      script: () => say("Trusted."),
    });
    // A slow start is reported too, before any dialog is drawn.
    const reasons = () => run.events("agent.blocked").map(({ data }) => data.reason);
    await run.until("the dialog is known", () => /trust/.test(reasons().join()));
    expect((await run.waitsAfter("agent.blocked")).message).toMatch(/trust this folder.*pane %\d/);
    expect(run.requests).toEqual([]);
    if (agent === "claude") await chooseYes(run);
    await run.pressUntil("Enter", "the prompt is sent", () => run.requests.length > 0);
    expect((await run.succeeds()).result).toBe("Trusted.");
    expect(count(run.requests[0].text, PROMPT)).toBe(1);
  },
);

// Until its handlers have run, pi queues what is entered, and after an interruption it sends nothing from that queue.
test("an interrupted pi waits for its person only once it takes a prompt", async () => {
  const run = await prepareAgent("pi", { surface: "tmux", script: never });
  addOwnExtension(
    run,
    `pi.on("agent_end", () => pi.exec("sh", ["-c", "touch ending; until [ -e end.open ]; do sleep 0.02; done"]));`,
  );
  run.project.run();
  await run.requested(1);
  run.press("Escape");
  await run.until("the person's own handler runs", () => run.read("ending") !== null);
  expect((await run.task()).status).toBe("running");
  run.project.open("end");
  await run.waitsAfter("agent.interrupted");
  await run.type("Do it my way.");
  await run.pressUntil("Enter", "the prompt is sent", () => run.requests.length > 1);
  expect(run.events("agent.interrupted")).toHaveLength(1);
});

describe.each(AGENTS)("%s", (agent) => {
  test("an interrupted turn waits for the person, whose exit after a turn of their own is a success", async () => {
    const run = await startAgent(agent, {
      surface: "tmux",
      script: (request, index) =>
        index === 0 ? shell(request, "true") : index === 1 ? never() : say("As you wish."),
    });
    await run.requested(2);
    run.press("Escape");
    await run.waitsAfter("agent.interrupted");
    await run.type("Do it my way.");
    await run.pressUntil("Enter", "the prompt is sent", () => run.requests.length > 2);
    await run.waitsAfter("agent.turn_ended");
    await run.type(agent === "claude" ? "/exit" : "/quit");
    await run.pressUntil("Enter", "the agent has exited", () => run.events("worker.completed").length > 0);
    expect(await run.succeeds()).toMatchObject({
      result: "As you wish.",
      attempts: [{ outcome: "succeeded" }],
    });
    expect(run.requests.at(-1).text).toContain("Do it my way.");
  });

  test("a turn's end leaves alone what a person is typing, and steering is not mixed into it", async () => {
    const reply = gate(say("First."));
    const run = await startAgent(agent, {
      surface: "tmux",
      script: (_request, index) => (index === 0 ? reply.promise : say("Steered.")),
    });
    await run.requested(1);
    await run.type("half a thought");
    await run.cli("steer", "work", "Use tabs.");
    reply.open();
    await run.turnEnds("Steered.");
    await run.waitsAfter("agent.typed");
    await run.shows(/half a thought\s*$/m);
    expect(run.requests.at(-1).text).not.toContain("half a thought");
    expect(count(run.requests.at(-1).text, "Use tabs.")).toBe(1);
  });

  test.each(BOTH_SURFACES)(
    "steering arrives once, after a tool call or as the next turn (%s)",
    async (surface) => {
      const run = await startAgent(agent, {
        surface,
        async script(request, index) {
          if (index < 2) await run.cli("steer", "work", `Message ${index}.`);
          return index === 0 ? shell(request, "true") : say(`Turn ${index}.`);
        },
      });
      expect((await run.succeeds()).result).toBe("Turn 2.");
      expect(run.requests.map(({ text }) => [count(text, "Message 0."), count(text, "Message 1.")])).toEqual([
        [0, 0],
        [1, 0],
        [1, 1],
      ]);
    },
  );
});

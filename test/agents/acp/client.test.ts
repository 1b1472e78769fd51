import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { attemptsOf, kill } from "../../support/project.js";
import { Tmux } from "../../support/tmux.js";
import { until } from "../../support/until.js";
import { ending, heard, prompts, scripted } from "./support.js";

const costs = (amount) => ({
  update: { sessionUpdate: "usage_update", used: 1, size: 9, cost: { amount, currency: "USD" } },
});

test("a check, a follow-up and a revision go on in one conversation, and each counts only its own part", async () => {
  const project = scripted(
    [
      [
        { print: "A banner\n" },
        { say: "Let me look." },
        { run: "echo dull" },
        { say: "Pol" },
        { say: "ished." },
        costs(1),
      ],
      [{ run: "touch shiny" }, { say: "Mended." }, costs(3)],
      [{ say: "Explained." }, costs(7)],
    ],
    {
      task: { check: "test -e shiny", model: "large" },
      tasks: { next: { followUp: "work", prompt: "Why?" } },
    },
  );
  expect((await project.run().done).json.tasks).toMatchObject([
    { result: "Mended.", usage: { inputTokens: 20, outputTokens: 2, costUsd: 3 } },
    { result: "Explained.", usage: { inputTokens: 10, costUsd: 4 } },
  ]);
  expect((await project.cli(["logs", "work", "--attempt", "1"])).stdout).toContain(
    "> Polish the brass.\nLet me look.\n→ bash: echo dull\n  dull\nPolished.\n",
  );
  expect((await project.cli(["revise", "next", "Shorter."])).code).toBe(0);
  expect(prompts(project).at(-1)).toBe("Shorter.");
  expect(heard(project, "session/new")).toHaveLength(1);
  expect(heard(project, "session/set_config_option")[0]).toMatchObject({ configId: "m", value: "large" });
});

test("a refusal's reason and a steering message are the next turn, and a hidden command is never let through", async () => {
  const project = scripted(
    [
      [{ run: "touch ruled" }, { run: "touch hidden", isTold: false }],
      [{ gate: "go" }, { say: "Early." }],
    ],
    {
      team: { approvals: { mode: "auto", deny: ["touch ruled"] } },
    },
  );
  const run = project.run();
  const held = (await project.event("approval.requested", {}, { nth: 2 })).data;
  await project.cli(["deny", held.id, "--reason", "Show it first."]);
  await until("the refusals are sent", () => prompts(project).length === 2);
  await project.cli(["steer", "work", "Use less polish."]);
  project.open("go");
  expect((await run.done).json.tasks[0].result).toBe("Reply 2.");
  expect(prompts(project).slice(1)).toEqual([
    expect.stringMatching(/bash: touch ruled.*Show it first\./s),
    expect.stringContaining("Use less polish."),
  ]);
  expect((await project.cli(["logs", "work"])).stdout).toContain("> Use less polish.");
  expect(["ruled", "hidden"].filter((name) => existsSync(project.path(name)))).toEqual([]);
});

test("the client outlives the runner, and after the keeper's death the session is loaded", async () => {
  const project = scripted([
    [
      { say: "Begun." },
      { gate: "go" },
      { update: { sessionUpdate: "tool_call", toolCallId: "a", title: "A", status: "completed" } },
      { hang: true },
    ],
  ]);
  const run = project.run();
  await project.event("agent.replied");
  await kill(run.child.pid);
  await kill((await project.event("runner.started")).data.pid);
  project.open("go");
  await until("the agent has gone on", async () =>
    (await project.cli(["logs", "work"])).stdout.includes("→ other"),
  );
  await kill((await project.event("keeper.started")).data.pid);
  const { json } = await project.cli(["resume", "--json"]);
  expect(attemptsOf(json).work).toEqual(["headless:lost", "headless:succeeded"]);
  expect(json.tasks[0].result).toBe("Reply 1.");
  expect(heard(project, "session/load")).toMatchObject([{ sessionId: "the-session" }]);
});

test("a new process is told once of the last calls of a turn that was cut short, and of no read or finished turn", async () => {
  const ended = (kind, name, text) => ({
    update: {
      sessionUpdate: "tool_call",
      toolCallId: name,
      title: name,
      kind,
      status: "completed",
      rawInput: { command: name },
      content: [{ type: "content", content: { type: "text", text } }],
    },
  });
  const steps = Array.from({ length: 21 }, (_, index) => ended("execute", `step-${index}`, "done"));
  const project = scripted([
    [
      ...steps,
      ended("read", "look", "seen"),
      ended("execute", "push", `\`\`\` ${"x".repeat(9000)}`),
      { hang: true },
    ],
    [{ run: "echo silent" }],
    [{ run: "echo mended" }, { say: "Done." }],
  ]);
  const run = project.run();
  await project.event("agent.replied");
  await until("the calls have ended", async () =>
    (await project.cli(["logs", "work"])).stdout.includes("xxx"),
  );
  await kill((await project.event("keeper.started")).data.pid);
  expect((await run.done).json.tasks[0].result).toBe("Done.");
  await project.cli(["revise", "work", "Shorter."]);

  const [, resumed, ...later] = prompts(project);
  expect(resumed.match(/(?<=^call: ).*/gm)).toEqual([
    ...steps.slice(2).map(({ update }) => `bash: ${update.title}`),
    "bash: push",
  ]);
  expect(resumed).toMatch(/\ncall: bash: push\noutput: ``` x{496}…\n````\n\n# Resume note/);
  expect(later).toEqual([expect.stringMatching(/^You ended your turn without an answer/), "Shorter."]);
});

test("a pane streams the conversation, and takes decisions, interruptions and messages", async () => {
  const tmux = new Tmux();
  const project = scripted(
    [
      [
        { say: "Half a \x1b]0;title\x07li" },
        { gate: "go" },
        { say: "ne." },
        { run: "echo ran" },
        { run: "touch dropped" },
      ],
    ],
    {
      team: { surface: "tmux", approvals: { mode: "manual" } },
      env: tmux.env,
    },
  );
  const run = project.run();
  const { paneId } = (await project.event("surface.spawned")).data;
  const shows = (pattern) => until(`the pane shows ${pattern}`, () => pattern.test(tmux.screen(paneId)));
  await shows(/Half a .*title.*li\n/);
  project.open("go");
  await shows(/line\.\n→ bash: echo ran\n.*Allow it\?/s);
  tmux.keys(paneId, "y", "Enter");
  await shows(/\n {2}ran\n.*touch dropped.*Allow it\?/s);
  tmux.keys(paneId, "C-c");
  await project.event("agent.interrupted");
  await shows(/\n>\s*$/);
  tmux.keys(paneId, "Go on.", "Enter");
  await project.event("agent.turn_ended");
  await shows(/interrupted\.\]\n> Go on\.\nReply 1\.\n/);
  expect((await project.task("work")).status).toBe("waiting");
  tmux.keys(paneId, "C-d");
  expect((await run.done).json.tasks[0]).toMatchObject({ status: "succeeded", result: "Reply 1." });
});

test("an untouched pane ends with its turn", async () => {
  const project = scripted([], { team: { surface: "tmux" }, env: new Tmux().env });
  expect(await ending(project)).toMatchObject({ result: "Reply 0.", attempts: [{ surface: "tmux" }] });
});

test("validate says what such an agent cannot do", async () => {
  const ruled = await scripted([], { team: { approvals: { deny: ["rm *"] } } }).cli(["validate", "--json"]);
  expect(ruled.json.warnings).toMatchObject([{ code: "rules_out_of_reach" }]);
  const limited = await scripted([], { task: { budget: { tokens: 9 } } }).cli(["validate", "--json"]);
  expect(limited.json.error.code).toBe("unenforceable_budget");
});

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  never,
  panewardTool,
  refuse,
  say,
  shell,
  together,
  writeLine,
} from "../../support/agents/model-api.js";
import { count, PROMPT, startAgent } from "../../support/agents/rig.js";
import { Person } from "../../support/agents/talk.js";

/** An agent may show a long command by its description, which a rule must never be matched with. */
const described = (request, command) => {
  const { tool, input } = shell(request, command);
  return { tool, input: { ...input, description: "Tidy up" } };
};

/** What each UI shows once it takes keys. */
const OWN_UI = { gemini: /Type your message/, opencode: /ctrl\+p/, qwen: /Type your message/ };

const inTurn =
  (...steps) =>
  (request, index) =>
    steps[index]?.(request) ?? say(`Reply ${index}.`);

/** Qwen Code goes on to its next request while it is still writing its session. */
function qwenHasSaved(run, text) {
  const folder = join(run.project.env.HOME, ".qwen/projects");
  const holdsText = (name) =>
    /chats\/[^/]+\.jsonl$/.test(name) && readFileSync(join(folder, name), "utf8").includes(text);
  return run.until(`Qwen Code has saved ${text}`, () =>
    readdirSync(folder, { recursive: true }).some(holdsText),
  );
}

describe.each(["gemini", "opencode", "qwen"])("%s", (agent) => {
  test("has its calls held and ruled on, hears why, asks, and counts its usage", async () => {
    const run = await startAgent(agent, {
      team: { approvals: { mode: "manual", deny: ["touch ruled*"] } },
      script: inTurn(
        (request) => writeLine(request, run.project.path("approved"), "yes"),
        (request) => panewardTool(request, "ask", { text: "Which cloth?" }),
        (request) => described(request, `touch ruled # ${"long ".repeat(60)}`),
        (request) => shell(request, "touch denied"),
      ),
    });
    const edit = await run.held("edit: approved");
    expect(await run.approvals()).toMatchObject([{ effect: "edit", diff: expect.stringContaining("+yes") }]);
    expect(run.read("approved")).toBeNull();
    await run.cli("approve", edit);
    const question = await run.event("question.asked");
    await run.cli("answer", question.data.id, "The soft one.");
    await run.cli("deny", await run.held("touch denied"), "--reason", "Not that file.");

    const { result, usage } = await run.succeeds();
    expect(result).toBe("Reply 4.");
    expect(["approved", "ruled", "denied"].map((name) => run.read(name))).toEqual(["yes\n", null, null]);
    expect(run.requests[3].text).toContain("touch ruled*");
    for (const part of [PROMPT, "The soft one.", "Not that file."])
      expect(run.requests[4].text).toContain(part);
    expect(usage).toMatchObject({ inputTokens: 500, outputTokens: 35 });
    const { stdout } = await run.cli("logs", "work");
    expect(stdout).toMatch(
      /^> Polish the brass\.\n→ edit: \S*approved\n.*→ bash: touch denied\n.*Reply 4\.\n$/s,
    );
  });

  test("goes on headless when its pane is lost after a tool call, which does not run again", async () => {
    const run = await startAgent(agent, {
      surface: "tmux",
      script: inTurn((request) => shell(request, "echo ran >> calls; echo gleam''ing"), never),
    });
    await run.requested(2);
    await run.shows(/→ bash: echo ran/);
    await run.event("agent.usage");
    if (agent === "qwen") await qwenHasSaved(run, "gleaming");
    run.closePane();
    expect(await run.succeeds()).toMatchObject({
      result: "Reply 2.",
      usage: { inputTokens: 200, outputTokens: 14 },
      attempts: [{ surface: "tmux", outcome: "lost" }, { surface: "headless" }],
    });
    expect(run.requests[2].results).toEqual([expect.stringContaining("gleaming")]);
    expect(count(run.requests[2].text, PROMPT)).toBe(1);
    expect(run.requests[2].text).toContain("# Resume note");
    expect(run.read("calls")).toBe("ran\n");
  });

  test("knows of a finished call when its pane is lost in the next call of the same reply", async () => {
    const run = await startAgent(agent, {
      surface: "tmux",
      script: inTurn((request) =>
        together(
          shell(request, "echo ran >> calls; echo gleam''ing"),
          shell(request, "touch begun; tail -f calls"),
        ),
      ),
    });
    await run.saved("gleaming");
    await run.until("the second call has begun", () => run.read("begun") !== null);
    run.closePane();
    await run.succeeds();
    expect(run.requests[1].text).toContain("gleaming");
    expect(run.read("calls")).toBe("ran\n");
  });

  test("reads a steering message in mid-turn, and is stopped by its budget", async () => {
    const run = await startAgent(agent, {
      task: { budget: { tokens: 400 } },
      async script(request, index) {
        if (index === 0) await run.cli("steer", "work", "Use less polish.");
        return shell(request, `echo ${index} >> calls`);
      },
    });
    expect(await run.ends()).toMatchObject({ status: "needs_attention", error: { code: "over_budget" } });
    expect(run.requests[2].text).toContain("Use less polish.");
    // The fourth call spends the budget.
    expect(run.read("calls")).toMatch(/\n3\n$/);
    expect(run.requests.length).toBeLessThanOrEqual(5);
  });

  // The agent's program starts up to six times.
  test("is opened in its own UI, whose turns are read back", { timeout: 600_000 }, async () => {
    const run = await startAgent(agent, { script: inTurn() });
    await run.succeeds();
    const person = new Person(run, ["open", "work"], 240_000);
    await person.sees(OWN_UI[agent]);
    await person.sees(/Reply 0\./);
    await person.sends("Now the silver.", () => run.requests.length > 1);
    await person.sees(/Reply 1\./);
    expect(run.requests[1].text).toContain(PROMPT);
    await person.sends(
      agent === "opencode" ? "/exit" : "/quit",
      () => /Reading back/.test(person.screen()) || run.read("cli.code"),
    );
    await person.until("it has exited", () => run.read("cli.code"));
    expect(await person.exitCode()).toBe(0);
    expect(await run.task()).toMatchObject({ status: "succeeded", result: "Reply 1." });
    expect((await run.cli("logs", "work")).stdout).toMatch(/> Now the silver\.\nReply 1\.\n$/);
  });

  test("needs attention after an API error, of the right class", async () => {
    const [status, message, code] =
      agent === "gemini"
        ? [404, "models/m is not found", "invalid_request"]
        : [401, "Incorrect API key", "auth"];
    const run = await startAgent(agent, { script: () => refuse(status, message) });
    expect(await run.ends()).toMatchObject({ error: { code, message: expect.stringContaining(message) } });
  });
});

test.each(["gemini", "opencode"])("%s does not sit out a rate limit by itself", async (agent) => {
  const run = await startAgent(agent, {
    team: { recovery: { maxWait: 0, maxAttempts: 0 } },
    script: () => refuse(429, "Too many requests."),
  });
  expect(await run.ends()).toMatchObject({ attempts: [{ errorClass: "rate_limit" }] });
  expect(run.requests.length).toBeLessThanOrEqual(2);
});

test("opencode's subagent has its call held and its usage counted, and the user's own denial stands", async () => {
  const run = await startAgent("opencode", {
    team: { approvals: { mode: "manual" } },
    files: { "opencode.json": JSON.stringify({ permission: { bash: { "touch own*": "deny" } } }) },
    script: inTurn(
      (request) => shell(request, "touch own"),
      () => ({ tool: "task", input: { description: "Help", prompt: "Help out.", subagent_type: "general" } }),
      (request) => shell(request, "touch helped"),
    ),
  });
  await run.cli("approve", await run.held("bash: touch helped"));
  expect(await run.succeeds()).toMatchObject({
    result: "Reply 4.",
    usage: { inputTokens: 500, costUsd: expect.closeTo(0.57) },
  });
  expect([run.read("own"), run.read("helped")]).toEqual([null, ""]);
});

test("qwen has paneward's tools at once, and its subagent works only in the foreground, where its calls are held", async () => {
  const help = (more) => () => ({
    tool: "agent",
    input: { description: "Help", prompt: "Help out.", ...more },
  });
  const run = await startAgent("qwen", {
    team: { approvals: { mode: "manual", allow: ["tool:agent"] } },
    script: inTurn(help({}), help({ run_in_background: false }), (request) => shell(request, "touch helped")),
  });
  await run.cli("approve", await run.held("bash: touch helped"));
  expect(await run.succeeds()).toMatchObject({ result: "Reply 4.", usage: { inputTokens: 500 } });
  expect(run.requests[0].tools).toContain("mcp__paneward__ask");
  expect(run.requests[1].text).toContain("run_in_background: false");
  expect(run.read("helped")).toBe("");
});

test("gemini in a folder that it does not trust works, and the log says what it lacks", async () => {
  const run = await startAgent("gemini", { trusted: false, script: inTurn() });
  expect((await run.succeeds()).result).toBe("Reply 0.");
  expect((await run.cli("logs", "work")).stdout).toMatch(
    /has not started paneward's MCP server.*--skip-trust/,
  );
});

import { describe, expect, test } from "vitest";
import { panewardTool, say, shell, UNSANDBOXED, writeLine } from "../../support/agents/model-api.js";
import { AGENTS, prepareAgent, startAgent } from "../../support/agents/rig.js";
import { kill } from "../../support/project.js";

const asking = (command) => (request) => shell(request, command, UNSANDBOXED);
const sandboxed = (command) => (request) => shell(request, command);

/** A model that makes these calls in turn, and then gives up. */
const inTurn =
  (...calls) =>
  (request) =>
    calls[request.results.length]?.(request) ?? say("I could not do it.");

async function startUnattended(agent, options) {
  const run = await prepareAgent(agent, options);
  run.foreground = run.project.run(["--unattended"]);
  return run;
}

const decisions = async (run) =>
  (await run.approvals()).map(({ status, decidedBy }) => `${status} by ${decidedBy}`);

describe.each(AGENTS)("%s", (agent) => {
  test("unattended, only what the rules allow runs, and the task needs attention", async () => {
    const run = await startUnattended(agent, {
      team: { approvals: { allow: ["touch *", "edit:src/**"] } },
      files: { "src/old.txt": "" },
      tasks: { next: { run: "touch next", needs: ["work"] } },
      task: { args: agent === "codex" ? ["--sandbox", "read-only"] : [] },
      script: inTurn(
        asking("touch a && touch b"),
        asking("touch c && mkdir d"),
        asking("touch e$(mkdir f)"),
        (request) => writeLine(request, `${run.dir}/src/new.txt`, "hi"),
        (request) => writeLine(request, `${run.dir}/new.txt`, "hi"),
        (request) => panewardTool(request, "ask", { text: "May I?" }),
      ),
    });
    expect(await run.ends()).toMatchObject({ status: "needs_attention", error: { code: "unattended" } });
    const made = ["a", "b", "c", "d", "e", "f", "src/new.txt", "new.txt", "next"];
    expect(made.filter((file) => run.read(file) !== null)).toEqual(["a", "b", "src/new.txt"]);
    expect(await decisions(run)).toEqual([
      "approved by rule touch *",
      "denied by --unattended",
      "denied by --unattended",
      "approved by rule edit:src/**",
      "denied by --unattended",
    ]);
    const { results } = run.requests.at(-1);
    expect(results[1]).toContain("No rule allows it");
    expect(results[5]).toContain("Nobody is there to answer");
  });

  test("deny rules reach calls that the agent would not ask about, with no runner too", async () => {
    const run = await startAgent(agent, {
      surface: "tmux",
      files: { "notes.txt": "Marmalade." },
      team: { approvals: { mode: "auto", deny: ["cat *", "edit:secret/**", "tool:*paneward*note"] } },
      task: { args: agent === "claude" ? ["--permission-mode", "acceptEdits"] : [] },
      script: inTurn(
        (request) => writeLine(request, `${run.dir}/secret/key`, "hi"),
        (request) => panewardTool(request, "note", { text: "Hello." }),
        asking("tool=touch; $tool doubted"),
        sandboxed("cat notes.txt"),
      ),
    });
    const doubted = await run.held("doubted");
    // The foreground would start another runner.
    await kill(run.foreground.child.pid);
    await kill((await run.project.status()).runnerPid);
    await run.cli("approve", doubted);
    await run.turnEnds("I could not do it.");
    expect(run.events("runner.started")).toHaveLength(1);
    await run.cli("resume");
    expect(await run.succeeds()).toMatchObject({ denials: 3, note: null });
    expect([run.read("secret/key"), run.read("doubted")]).toEqual([null, ""]);
    expect((await run.approvals()).map(({ rules }) => rules)).toEqual([
      ["edit:secret/**"],
      ["tool:*paneward*note"],
      [],
      ["cat *"],
    ]);
    const { results, text } = run.requests.at(-1);
    expect(results[3]).toContain('The deny rule "cat *" forbids it');
    expect(text).not.toContain("Marmalade");
  });
});

test("a patch that Codex applies in another folder is judged by where it lands", async () => {
  const patchIn = (folder) => (request) =>
    shell(request, `cd ${folder} && ${writeLine(request, "new.txt", "hi").input.cmd}`);
  const run = await startUnattended("codex", {
    files: { "src/old.txt": "", "docs/old.txt": "" },
    team: { approvals: { allow: ["edit:src/**", "edit:new.txt"] } },
    task: { args: ["--sandbox", "read-only"], check: "test -f src/new.txt" },
    script: inTurn(patchIn("docs"), patchIn("src")),
  });
  await run.succeeds();
  expect(await decisions(run)).toEqual(["denied by --unattended", "approved by rule edit:src/**"]);
});

test("unattended, Claude Code's own question is told that nobody is there", async () => {
  const options = ["Tabs", "Spaces"].map((label) => ({ label, description: label }));
  const questions = [{ question: "Which?", header: "Style", options, multiSelect: false }];
  const run = await startUnattended("claude", {
    surface: "tmux",
    script: inTurn(() => ({ tool: "AskUserQuestion", input: { questions } })),
  });
  expect((await run.ends()).error.message).toContain('It asked "Which?"');
  expect(run.requests.at(-1).results[0]).toContain("Nobody is there to answer");
});

test("unattended, a trust dialog is not waited at", async () => {
  const run = await startUnattended("claude", { surface: "tmux", trusted: false, script: inTurn() });
  expect(await run.ends()).toMatchObject({
    status: "needs_attention",
    error: { code: "unattended", message: expect.stringContaining("trust") },
  });
});

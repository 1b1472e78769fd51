import { describe, expect, test } from "vitest";
import { panewardTool, say, shell, UNSANDBOXED, writeLine } from "../../support/agents/model-api.js";
import { AGENTS, BOTH_SURFACES, count, startAgent } from "../../support/agents/rig.js";
import { kill } from "../../support/project.js";

const MANUAL = { approvalMode: "manual" };

const touch = (request, file) => shell(request, `touch ${file}`, UNSANDBOXED);

const touchThenEnd =
  (...files) =>
  (request) => {
    const file = files[request.results.length];
    return file ? touch(request, file) : say("Over.");
  };

describe.each(AGENTS)("%s", (agent) => {
  test.each(BOTH_SURFACES)(
    "a held call runs only once approved, and a denied one never (%s)",
    async (surface) => {
      const run = await startAgent(agent, {
        surface,
        task: MANUAL,
        script: touchThenEnd("wanted", "unwanted"),
      });
      const wanted = await run.held("touch wanted");
      await run.waitsAfter("approval.requested");
      expect(run.read("wanted")).toBeNull();
      await run.cli("approve", wanted);
      await run.cli("deny", await run.held("touch unwanted"), "--reason", "Not that one.");
      await run.succeeds();
      expect([run.read("wanted"), run.read("unwanted")]).toEqual(["", null]);
      expect(run.requests.at(-1).results[1]).toContain("Not that one.");
    },
  );

  test("a held call outlives its pane, and the resumed agent joins it", async () => {
    const run = await startAgent(agent, {
      surface: "tmux",
      task: MANUAL,
      script: (request, index) => (index < 2 ? touch(request, "wanted") : say("Over.")),
    });
    const id = await run.held("touch wanted");
    run.closePane();
    await run.requested(2);
    await run.cli("approve", id);
    await run.succeeds();
    expect(run.read("wanted")).toBe("");
    expect(await run.approvals()).toMatchObject([{ id, status: "approved" }]);
  });

  test("a steering message takes the place of a held call, which never runs", async () => {
    const run = await startAgent(agent, { task: MANUAL, script: touchThenEnd("unwanted") });
    await run.held("touch unwanted");
    await run.cli("steer", "work", "Leave it be.");
    await run.succeeds();
    expect(run.read("unwanted")).toBeNull();
    expect(await run.approvals()).toMatchObject([{ status: "superseded" }]);
    expect(run.requests.map(({ text }) => count(text, "Leave it be."))).toEqual([0, 1]);
  });

  test("with no runner alive, a held call is approved and the turn's end is kept for `resume`", async () => {
    const run = await startAgent(agent, { surface: "tmux", task: MANUAL, script: touchThenEnd("wanted") });
    const id = await run.held("touch wanted");
    // The foreground would start another runner.
    await kill(run.foreground.child.pid);
    await kill((await run.project.status()).runnerPid);
    await run.cli("approve", id);
    await run.turnEnds("Over.");
    expect(run.events("runner.started")).toHaveLength(1);
    await run.cli("resume");
    expect(await run.succeeds()).toMatchObject({ result: "Over.", attempts: [{ outcome: "succeeded" }] });
    expect(run.read("wanted")).toBe("");
  });

  test("a held edit is shown as a diff, with its relative path", async () => {
    const run = await startAgent(agent, {
      // Codex asks before an edit only where it may not write.
      trusted: agent !== "codex",
      task: MANUAL,
      script: (request, index) => (index === 0 ? writeLine(request, "new.txt", "hi") : say("Over.")),
    });
    await run.held(": new.txt");
    expect((await run.cli("approvals")).stdout).toMatch(
      /│ (\+\+\+|\*\*\* Add File:) new\.txt\n(.*@@\n)? +│ \+hi\n/,
    );
  });

  test("`accept-edits` lets an edit through, and records it", async () => {
    const run = await startAgent(agent, {
      task: { approvalMode: "accept-edits", args: agent === "codex" ? ["--sandbox", "read-only"] : [] },
      script: (request, index) =>
        index === 0 ? writeLine(request, `${run.dir}/new.txt`, "hi") : say("Over."),
    });
    await run.succeeds();
    expect(run.read("new.txt")).toBe("hi\n");
    expect(await run.approvals()).toMatchObject([{ effect: "edit", status: "approved" }]);
  });

  test.each(BOTH_SURFACES)(
    "a lead adds two children over MCP, and reads their results (%s)",
    async (surface) => {
      const steps = [
        ["add", { id: "left", agent: "shouter", prompt: "port" }],
        ["add", { id: "right", agent: "shouter", prompt: "starboard" }],
        ["wait", { id: "left" }],
        ["wait", { id: "right" }],
      ];
      const run = await startAgent(agent, {
        surface,
        task: MANUAL,
        team: { concurrency: 1 },
        agents: { shouter: { command: "tr a-z A-Z" } },
        script(request) {
          const step = steps[request.results.length];
          return step ? panewardTool(request, ...step) : say(request.results.slice(2).join("\n"));
        },
      });
      expect((await run.succeeds()).result).toMatch(/PORT.*STARBOARD/s);
      expect(await run.approvals()).toEqual([]);
    },
  );
});

test.each([
  ["Enter", "approved", ""],
  ["Escape", "denied", null],
])("pressing %s in Claude Code's own dialog leaves the call %s", async (key, status, content) => {
  const run = await startAgent("claude", { surface: "tmux", task: MANUAL, script: touchThenEnd("wanted") });
  await run.held("touch wanted");
  await run.shows(/Do you want to proceed/);
  await run.pressUntil(key, "the dialog is gone", () => !/Do you want to proceed/.test(run.screen()));
  await run.event("approval.decided");
  await (content === null ? run.waitsAfter("agent.interrupted") : run.succeeds());
  expect(await run.approvals()).toMatchObject([{ status }]);
  expect(run.read("wanted")).toBe(content);
});

test.runIf(process.platform === "linux")(
  "a command in Codex's sandbox cannot answer paneward's hooks",
  async () => {
    const attempt = `for line in "$HOME"/.local/state/paneward/programs/*/hook-lines/*-line; do
    (true >"$line.mine") 2>/dev/null && echo "can announce"
    (IFS=-; set -- \${line##*/}; true >"/proc/$2/fd/$5") 2>/dev/null && echo "can answer"
    test -e "$line" && echo "sees a line"
  done`;
    const run = await startAgent("codex", {
      // The throwaway HOME is in /tmp, to which the sandbox may write by default.
      task: { args: ["--sandbox", "read-only"] },
      script: (request, index) =>
        [shell(request, attempt), shell(request, attempt, UNSANDBOXED)][index] ?? say("Done."),
    });
    await run.succeeds();
    const [inside, outside] = run.requests.at(-1).results;
    expect(inside).toContain("sees a line");
    expect(inside).not.toMatch(/can an/);
    expect(outside).toMatch(/can announce\ncan answer/);
  },
);

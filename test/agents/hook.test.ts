import { appendFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { runHook } from "../../src/agents/hook.js";
import { writePlan } from "../../src/agents/plan.js";
import { writeWhole } from "../../src/os/files.js";
import { makeAttempt } from "../support/agents/attempt.js";
import { until } from "../support/until.js";

const BASH = { tool_name: "Bash", tool_input: { command: "make" } };

async function startSession(adapter = "claude", interactive = true, plan = {}) {
  const { attemptDir, cwd } = makeAttempt();
  const promptFile = writeWhole(join(attemptDir, "prompt.md"), "The whole prompt.");
  writePlan(attemptDir, { adapter, interactive, cwd, promptFile, session: null, ...plan });
  writeWhole(join(attemptDir, "mcp-answers.jsonl"), '{"result":{"tools":[]}}\n');
  const transcript = join(attemptDir, "transcript.jsonl");
  const api = {
    signal: vi.fn(),
    endTurn: vi.fn().mockResolvedValue(null),
    inbox: vi.fn().mockResolvedValue([]),
    hold: vi.fn().mockResolvedValue({ status: "approved" }),
    askInDialog: vi.fn().mockResolvedValue(false),
    answeredInDialog: vi.fn(),
  };
  const fire = async (event, fields) => {
    const stdin = JSON.stringify({
      hook_event_name: event,
      session_id: "s1",
      transcript_path: transcript,
      ...fields,
    });
    return JSON.parse((await runHook(stdin, api, { PANEWARD_AGENT_DIR: attemptDir })) || "null");
  };
  const ask = async (call) => (await fire("PermissionRequest", call))?.hookSpecificOutput.decision;
  await fire("SessionStart");
  return { api, fire, ask, cwd, transcript, kinds: () => api.signal.mock.calls.map(([, { kind }]) => kind) };
}

test("only a prompt after the first, and no notice of a background task, is typed", async () => {
  const { fire, kinds } = await startSession();
  for (const prompt of ["The task", "<task-notification>…", "My own words"])
    await fire("UserPromptSubmit", { prompt });
  expect(kinds()).toEqual(["session", "working", "working", "typed", "working"]);
});

test("a wake-up's prompt is not typed", async () => {
  const { fire, kinds } = await startSession("claude", true, {
    confirmsTurns: true,
    paneward: ["sh", "-c", "cat"],
  });
  await fire("UserPromptSubmit", { prompt: "The task" });
  await fire("Stop", { session_crons: [{ prompt: "Look again." }] });
  await fire("UserPromptSubmit", { prompt: "Look again." });
  expect(kinds()).toEqual(["session", "working", "working"]);
});

test("under an older paneward's plan, nothing would confirm a turn's end, so it counts at once", async () => {
  const { api, fire } = await startSession();
  await fire("Stop");
  expect(api.endTurn.mock.calls[0][1].provisional).toBe(false);
});

test("Codex in a pane gets the whole prompt with its first turn only", async () => {
  const { fire } = await startSession("codex");
  expect((await fire("UserPromptSubmit")).hookSpecificOutput.additionalContext).toBe("The whole prompt.");
  expect(await fire("UserPromptSubmit")).toBeNull();
});

test.each([{ session_id: "title-thread" }, { agent_id: "subagent" }])(
  "hooks with %j change nothing",
  async (other) => {
    const { api, fire, kinds } = await startSession();
    for (const event of ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"]) await fire(event, other);
    expect(kinds()).toEqual(["session"]);
    expect([...api.inbox.mock.calls, ...api.endTurn.mock.calls]).toEqual([]);
  },
);

test("a turn's end is reported with its background tasks, and the answer is the next turn", async () => {
  const { api, fire } = await startSession();
  api.endTurn.mockResolvedValue("Go on.");
  const answer = await fire("Stop", { last_assistant_message: "Done.", background_tasks: [{}] });
  expect(api.endTurn).toHaveBeenCalledWith(
    "s1",
    expect.objectContaining({ text: "Done.", backgroundTasks: 1 }),
  );
  expect(answer.hookSpecificOutput.additionalContext).toBe("Go on.");
});

test.each([
  ["codex", 1],
  ["claude", 2000],
])("%s gets a next turn of %i sentences as the reason for a block", async (adapter, count) => {
  const { api, fire } = await startSession(adapter);
  const reason = "Go on.".repeat(count);
  api.endTurn.mockResolvedValue(reason);
  expect(await fire("Stop")).toEqual({ decision: "block", reason });
});

test("steering follows a tool call, and comes with the refusal of a call that it superseded", async () => {
  const { api, fire, ask } = await startSession();
  api.inbox.mockResolvedValue(["Use tabs."]);
  api.hold.mockResolvedValue({ status: "superseded", reason: null });
  expect((await fire("PostToolUse", BASH)).hookSpecificOutput.additionalContext).toContain("Use tabs.");
  expect(await ask(BASH)).toEqual({ behavior: "deny", message: expect.stringContaining("Use tabs.") });
});

test.each(["denied", "expired", "cancelled"])(
  "a call that is %s is refused, with the reason",
  async (status) => {
    const { api, ask } = await startSession();
    api.hold.mockResolvedValue({ status, reason: "Not today." });
    expect(await ask(BASH)).toEqual({ behavior: "deny", message: expect.stringContaining("Not today.") });
  },
);

test("a call is refused when approval cannot be asked for", async () => {
  const { api, ask } = await startSession();
  api.hold.mockRejectedValue(new Error("The token is revoked."));
  expect(await ask(BASH)).toEqual({ behavior: "deny", message: expect.stringContaining("revoked") });
  const stdin = JSON.stringify({ hook_event_name: "PermissionRequest", ...BASH });
  expect(await runHook(stdin, api, {})).toContain('"deny"');
});

test.each([
  ["claude", "Read", 0],
  ["pi", "grep", 0],
  ["pi", "Read", 1],
  ["claude", "mcp__paneward__add", 0],
  ["claude", "mcp__paneward__other__add", 1],
  ["claude", "WebFetch", 1],
])("%s's %s is held %i times", async (adapter, tool_name, times) => {
  const { api, ask } = await startSession(adapter);
  expect(await ask({ tool_name })).toEqual({ behavior: "allow" });
  expect(api.hold).toHaveBeenCalledTimes(times);
});

test.each([
  ["claude", 0],
  ["pi", 1],
])("a call from another session of %s is held %i times", async (adapter, times) => {
  const { api, ask } = await startSession(adapter);
  await ask({ ...BASH, session_id: "other" });
  expect(api.hold).toHaveBeenCalledTimes(times);
});

test.each([
  ["claude", "Write", { file_path: "src/new/a.ts" }, "edit"],
  ["pi", "edit", { path: "a.ts" }, "edit"],
  ["codex", "apply_patch", { command: "*** Begin Patch\n*** Add File: a.ts\n+x\n*** End Patch" }, "edit"],
  ["codex", "apply_patch", { command: "*** Update File: a.ts\n*** Move to: ../a.ts" }, "external"],
  ["claude", "Write", { file_path: "/etc/profile" }, "external"],
  ["claude", "Write", { file_path: ".git/hooks/pre-commit" }, "external"],
  ["pi", "write", { path: ".claude/settings.json" }, "external"],
  ["pi", "write", { path: "~/.bashrc" }, "external"],
  ["claude", "Write", { file_path: "way-out/a.ts" }, "external"],
  ["claude", "Write", { file_path: "dangling" }, "external"],
  ["claude", "Bash", { command: "make", path: "a.ts" }, "external"],
])("%s's %s %j has the effect %s", async (adapter, tool_name, tool_input, effect) => {
  const { api, ask, cwd } = await startSession(adapter);
  symlinkSync("..", join(cwd, "way-out"));
  symlinkSync("../not-yet", join(cwd, "dangling"));
  await ask({ tool_name, tool_input });
  expect(api.hold.mock.calls[0][0]).toMatchObject({
    effect,
    input: `${tool_name} ${JSON.stringify(tool_input)}`,
  });
});

test.each([
  [true, { type: "call-started", name: "Bash", input: BASH.tool_input }],
  [false, { type: "declined-call", call: { name: "Bash", input: BASH.tool_input } }],
])("an answer of %s in Claude Code's own dialog settles the call", async (approved, entry) => {
  const { api, ask, transcript } = await startSession();
  api.hold.mockReturnValue(new Promise(() => {}));
  const asked = ask(BASH);
  await until("the call is held", () => api.hold.mock.calls.length);
  const another = { type: "call-started", name: "Bash", input: { command: "ls" } };
  appendFileSync(transcript, `${JSON.stringify(another)}\n${JSON.stringify(entry)}\n`);
  expect(await asked).toBeUndefined();
  expect(api.answeredInDialog).toHaveBeenCalledWith(api.hold.mock.calls[0][0].input, approved);
});

test("Claude Code's question is a dialog in a pane, and is turned to `ask` headless", async () => {
  const [pane, headless] = [await startSession(), await startSession("claude", false)];
  expect(await pane.ask({ tool_name: "AskUserQuestion" })).toBeUndefined();
  expect(pane.kinds()).toContain("dialog");
  expect((await headless.ask({ tool_name: "AskUserQuestion" })).message).toContain("`ask`");
});

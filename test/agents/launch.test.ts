import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { callingAgent } from "../../src/agents/caller.js";
import { createAgentHost } from "../../src/agents/create-host.js";
import { fixture, makeAttempt } from "../support/agents/attempt.js";

const host = await createAgentHost();

const launch = (attempt) => host.launch(attempt);
const after = (argv, flag) => argv[argv.lastIndexOf(flag) + 1];
const promptOf = ({ promptFile }) => readFileSync(promptFile, "utf8");

function withRecord(adapter, content) {
  const attempt = makeAttempt({ definition: { adapter } });
  const recordFile = join(attempt.env.HOME, ".claude/projects/elsewhere/s1.jsonl");
  mkdirSync(dirname(recordFile), { recursive: true });
  if (content !== null) writeFileSync(recordFile, content);
  return { ...attempt, session: { sessionId: "s1", recordFile } };
}

test.each(["claude", "pi"])("%s continues a saved session with the short prompt", async (adapter) => {
  const attempt = withRecord(adapter, readFileSync(fixture(adapter, "finished", "record")));
  const started = await launch(attempt);
  expect(started).toMatchObject({ resumed: true, session: attempt.session });
  expect(promptOf(started)).toBe("Carry on.");
});

test.each([
  ["claude", null],
  ["claude", '{"type":"mode","mode":"normal"}\n'],
  ["pi", null],
  ["pi", '{"type":"session","id":"s1"}\n'],
])("%s starts afresh when its record is %j", async (adapter, content) => {
  const started = await launch(withRecord(adapter, content));
  expect(started.resumed).toBe(false);
  expect(started.session?.sessionId).not.toBe("s1");
  expect(promptOf(started)).toBe("The whole prompt.");
});

test("Claude Code's session is found by its id alone", async () => {
  const attempt = withRecord("claude", readFileSync(fixture("claude", "finished", "record")));
  const started = await launch({ ...attempt, session: { sessionId: "s1", recordFile: null } });
  expect(started.session).toEqual(attempt.session);
});

test("launching an attempt again keeps its session, even when its pane has failed", async () => {
  const attempt = makeAttempt({ definition: { adapter: "claude" }, interactive: true });
  const [first, second] = [await launch(attempt), await launch({ ...attempt, interactive: false })];
  expect(second.session).toEqual(first.session);
  expect([first, second].map(({ argv }) => argv.includes("-p"))).toEqual([false, true]);
});

test("a parent agent's markers are dropped, and its configuration is kept", async () => {
  const env = { CLAUDECODE: "1", CODEX_THREAD_ID: "t", GEMINI_CLI_IN_SHELL: "1", PI_MODEL: "m" };
  const kept = { CLAUDE_CODE_OAUTH_TOKEN: "made-up", CLAUDE_CODE_MAX_RETRIES: "9", PI_MODEL: "m" };
  const definition = { adapter: "claude", env: { PI_MODEL: "m" } };
  const started = await launch(makeAttempt({ definition, env: { ...env, ...kept } }));
  expect(started.env).toMatchObject(kept);
  expect(Object.keys(env).filter((name) => name in started.env)).toEqual(["PI_MODEL"]);
});

test.each([
  [{}, null],
  [{ CLAUDE_CODE_OAUTH_TOKEN: "made-up", CODEX_HOME: "/x" }, null],
  [{ CLAUDECODE: "1" }, "claude"],
  [{ CODEX_THREAD_ID: "t" }, "codex"],
  [{ CLAUDECODE: "1", PI_CODING_AGENT: "true", AI_AGENT: "pi" }, "pi"],
])("the caller with %j is %s", (env, agent) => {
  expect(callingAgent(env)).toBe(agent);
});

test("Claude Code gets the task's model, role and turn limit, and the user's permission mode", async () => {
  const definition = {
    adapter: "claude",
    roles: { review: "reviewer" },
    args: ["--permission-mode", "plan"],
  };
  const { argv } = await launch(
    makeAttempt({ definition, work: { model: "opus", role: "review", maxTurns: 3 } }),
  );
  expect(argv).toEqual(expect.arrayContaining(["--model=opus", "--agent=reviewer", "--max-turns=3"]));
  expect(argv).not.toContain("manual");
});

test("the user's own --settings are merged with the hooks", async () => {
  const given = { model: "x", hooks: { Stop: [{ hooks: [] }] }, permissions: { deny: ["Bash(rm *)"] } };
  const attempt = makeAttempt({ definition: { adapter: "claude", args: ["--settings=mine.json"] } });
  writeFileSync(join(attempt.cwd, "mine.json"), JSON.stringify(given));
  const settings = JSON.parse(readFileSync(after((await launch(attempt)).argv, "--settings"), "utf8"));
  const ours = { hooks: [{ command: "'/opt/my node' /opt/paneward.js hook", timeout: 60 }] };
  expect(settings).toMatchObject({ ...given, hooks: { Stop: [{ hooks: [] }, ours] } });
});

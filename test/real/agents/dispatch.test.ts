import { expect, test } from "vitest";
import { refuse, say, shell, UNSANDBOXED, usageLimit } from "../../support/agents/model-api.js";
import { count, PROMPT, prepareAgent, startAgent } from "../../support/agents/rig.js";

async function dispatch(agent, options, ...args) {
  const run = await prepareAgent(agent, { ...options, files: { "prompt.md": PROMPT, ...options.files } });
  const { code, json, stderr } = await run.project.cli([
    ...["dispatch", "--team", "team.yaml", "--prompt-file", "prompt.md"],
    ...args,
  ]);
  expect([code, stderr]).toEqual([json.exitCode, ""]);
  return { run, outcome: json };
}

test("a dispatch passes a usage limit and a rate limit at once, and the third agent serves", async () => {
  const { outcome } = await dispatch(
    "claude",
    {
      script: () => usageLimit(),
      others: {
        codex: () => refuse(429, "Slow down.", { "retry-after": "3600" }),
        pi: ({ text }) => say(`Seen ${count(text, PROMPT)}.`),
      },
    },
    ...["--agent", "claude,codex,pi"],
  );
  expect(outcome).toEqual({
    ok: true,
    tierUsed: "pi",
    attempts: [
      { tier: "claude", ok: false, reason: "usage_limit" },
      { tier: "codex", ok: false, reason: "rate_limit" },
      { tier: "pi", ok: true, reason: null },
    ],
    output: "Seen 1.",
    exitCode: 0,
  });
});

test("Claude Code's own retries are off in a dispatch", async () => {
  const { run, outcome } = await dispatch("claude", { script: () => refuse(500) }, "--agent", "claude");
  expect(outcome).toMatchObject({ exitCode: 2, attempts: [{ reason: "server_error" }] });
  expect(run.requests).toHaveLength(1);
});

test("Claude Code takes its own role, and work that runs out of turns has failed", async () => {
  const { run, outcome } = await dispatch(
    "claude",
    {
      files: {
        ".claude/agents/critic.md": "---\nname: critic\ndescription: Reviews.\n---\nFind the tarnish.",
      },
      definition: { roles: { review: "critic" } },
      script: (request) => shell(request, "true"),
    },
    ...["--agent", "claude", "--role", "review", "--max-turns", "2"],
  );
  expect(outcome).toMatchObject({ tierUsed: "claude", exitCode: 1, attempts: [{ reason: "failed" }] });
  expect(outcome.output).toMatch(/turns/);
  expect(run.requests).toHaveLength(2);
  expect(JSON.stringify(run.requests[0].body.system)).toContain("Find the tarnish.");
});

test.each(["claude", "codex", "pi"])("a dispatch denies a call of %s that would be held", async (agent) => {
  const { run, outcome } = await dispatch(
    agent,
    {
      team: { approvals: { mode: "manual" } },
      script: (request) =>
        request.results.length === 0 ? shell(request, "touch made", UNSANDBOXED) : say(request.results[0]),
    },
    ...["--agent", agent],
  );
  expect(outcome.output).toContain("Nobody is watching");
  expect(run.read("made")).toBeNull();
});

test.each([
  ["claude", "pi"],
  ["codex", "claude"],
  ["pi", "codex"],
])("%s dispatches from its shell: %s serves, and `host` hands the work back", async (agent, other) => {
  const command = (tiers) => `paneward dispatch --team team.yaml --prompt-file prompt.md --agent ${tiers}`;
  const run = await startAgent(agent, {
    files: { "prompt.md": "Wind the clock." },
    script(request) {
      const tiers = [other, "host"][request.results.length];
      const extra = { ...UNSANDBOXED, yield_time_ms: 30_000 };
      return tiers ? shell(request, command(tiers), extra) : say(request.results.join("\n"));
    },
    others: { [other]: () => say("Wound.") },
  });
  expect((await run.succeeds()).result).toMatch(/"output": "Wound\.".*"host_agent_required"/s);
});

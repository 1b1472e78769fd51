import { expect, test } from "vitest";
import { ending, prompts, scripted } from "./support.js";

const IMPATIENT = { PANEWARD_ACP_SILENCE: "0.5" };
const stops = (stopReason) => [[{ say: "Half." }, { reply: { result: { stopReason } } }]];

test.each([
  [
    "prints junk",
    [],
    { agent: { acp: ["yes", "junk"] } },
    "agent_failed",
    /1000 lines that are not ACP.*junk/,
  ],
  [
    "prints an endless line",
    [],
    { agent: { acp: ["cat", "/dev/zero"] } },
    "agent_failed",
    /line of more than 32 MiB/,
  ],
  [
    "prints nothing",
    [],
    { agent: { acp: ["sleep", "600"], env: IMPATIENT } },
    "preflight_failed",
    /within 0.5 s/,
  ],
  [
    "is not there",
    [],
    { agent: { acp: "./no-such-agent" } },
    "not_installed",
    /code 127 without speaking ACP/,
  ],
  [
    "exits in mid-turn",
    [[{ say: "Done!" }, { exit: 3 }]],
    {},
    "agent_failed",
    /code 3 before it finished a turn: It broke/,
  ],
  ["reaches its limit on tokens", stops("max_tokens"), {}, "agent_failed", /limit on tokens/],
  ["never answers", [[], []], {}, "agent_failed", /without an answer, twice/],
  [
    "wants a login",
    [],
    { start: { "session/new": { error: { code: -32000, message: "Who are you?" } } } },
    "auth",
    /Who are you/,
  ],
  [
    "speaks another version",
    [],
    { start: { initialize: { result: { protocolVersion: 2 } } } },
    "preflight_failed",
    /version 2 of ACP/,
  ],
])("an agent that %s fails its task", async (_, turns, options, code, message) => {
  expect(await ending(scripted(turns, options))).toMatchObject({
    result: null,
    error: { code, message: expect.stringMatching(message) },
  });
});

test("an API error is recovered from in the same conversation", async () => {
  const error = { code: -32603, message: "Internal error", data: { details: "503 Try later" } };
  const project = scripted([[{ run: "echo ran >> calls" }, { reply: { error } }]], {
    team: { recovery: { backoff: [0] } },
  });
  expect(await ending(project)).toMatchObject({
    result: "Reply 1.",
    attempts: [{ errorClass: "server_error" }, { outcome: "succeeded" }],
  });
  expect(prompts(project)[1]).not.toContain("Polish the brass.");
});

test("a conversation that cannot be loaded fails the task, and a retry starts a new one", async () => {
  const project = scripted([], {
    start: { "session/load": { error: { code: -32002, message: "No such session" } } },
    tasks: { next: { followUp: "work", prompt: "And then?" } },
  });
  expect((await ending(project, "next")).error.message).toMatch(/could not load.*No such session/);
  expect((await project.cli(["retry", "next"])).code).toBe(0);
  expect(prompts(project)[1]).toMatch(/And then\?.*Polish the brass\..*Reply 0\./s);
});

import { existsSync, readdirSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { alive, gate, Project } from "../support/project.js";

const agents = {
  echo: { command: "printf 'got: '; cat" },
  absent: { command: ["no-such-agent"] },
  unready: { command: "touch spent", preflight: "false" },
  guarded: { command: "echo served", preflight: 'echo >> preflights; [ -n "$KEY" ]' },
  limited: { command: "echo 'usage limit reached' >&2; exit 1" },
  busy: { command: "echo 'HTTP 429' >&2; exit 1" },
  stranger: { command: "echo 'Not logged in' >&2; exit 1" },
  own: { command: "echo 'the tank is dry' >&2; exit 1", errors: { usage_limit: ["tank is dry"] } },
  chatty: { command: "echo 'A rate limit (429) is a way to slow callers.'" },
  clumsy: { command: "echo 'the tests fail'; exit 9" },
  slow: { command: "echo $$ > up; exec sleep 1000" },
  flags: { command: ["echo", "--as", "{role}", "--turns", "{maxTurns}"], roles: { reviewer: "critic" } },
  asker: { command: "paneward hold --key k; echo held $?" },
  paired: {
    command: `cat > "$PANEWARD_SCRATCH/p"; touch "$(cat "$PANEWARD_SCRATCH/p").open"; ${gate("one")}; ${gate("two")}; cat "$PANEWARD_SCRATCH/p"`,
  },
};

function setUp() {
  const project = new Project({ agents });
  project.write("prompt.md", "the prompt");
  const dispatch = async (tiers, args = [], env = {}) => {
    const { code, json, stderr } = await project.cli(
      ["dispatch", "--team", "team.yaml", "--agent", tiers, "--prompt-file", "prompt.md", ...args],
      { env },
    );
    expect([stderr, code, Object.keys(json)]).toEqual([
      "",
      json.exitCode,
      ["ok", "tierUsed", "attempts", "output", "exitCode"],
    ]);
    return { ...json, tried: json.attempts.map(({ tier, reason }) => `${tier}:${reason}`) };
  };
  return { project, dispatch };
}

test("each tier that cannot serve is passed at once, with its reason, and the next gets the whole prompt", async () => {
  const { project, dispatch } = setUp();
  const outcome = await dispatch("absent,unready,limited,busy,stranger,own,echo");
  expect(outcome).toMatchObject({
    ok: true,
    tierUsed: "echo",
    exitCode: 0,
    output: expect.stringMatching(/^got: the prompt.*tank is dry/s),
  });
  expect(outcome.tried).toEqual([
    "absent:not_installed",
    "unready:preflight_failed",
    "limited:usage_limit",
    "busy:rate_limit",
    "stranger:auth",
    "own:usage_limit",
    "echo:null",
  ]);
  expect(existsSync(project.path("spent"))).toBe(false);
  expect((await project.cli(["list", "--json"])).json.runs).toEqual([]);
});

test.each([
  { tiers: "chatty,echo", expected: { ok: true, tierUsed: "chatty", exitCode: 0 } },
  {
    tiers: "clumsy,echo",
    expected: {
      ok: false,
      tierUsed: "clumsy",
      exitCode: 1,
      tried: ["clumsy:failed"],
      output: expect.stringContaining("the tests fail"),
    },
  },
  { tiers: "slow,echo", args: ["--timeout", "100ms"], expected: { exitCode: 1, tried: ["slow:timeout"] } },
  {
    tiers: "absent,busy",
    expected: { ok: false, tierUsed: null, exitCode: 2, tried: ["absent:not_installed", "busy:rate_limit"] },
  },
  {
    tiers: "flags",
    args: ["--role", "reviewer", "--max-turns", "4"],
    expected: { output: expect.stringContaining("--as critic --turns 4") },
  },
  { tiers: "busy", expected: { output: "busy exited with code 1: HTTP 429." } },
  { tiers: "asker", expected: { output: expect.stringContaining("held 1") } },
  {
    tiers: "nobody",
    expected: { exitCode: 3, attempts: [], output: expect.stringMatching(/^--agent .*nobody/) },
  },
  { tiers: "echo", args: ["--nope"], expected: { exitCode: 3 } },
  {
    tiers: "echo",
    args: ["--cwd", "nowhere"],
    expected: { exitCode: 3, output: expect.stringContaining("--cwd") },
  },
  {
    tiers: "absent",
    args: ["--prompt-file", "gone.md"],
    expected: { exitCode: 3, tried: ["absent:prompt_file_missing"] },
  },
  {
    tiers: "absent",
    args: ["--prompt-file", "."],
    expected: { exitCode: 3, tried: ["absent:prompt_file_missing"] },
  },
])("$tiers with $args", async ({ tiers, args, expected }) => {
  expect(await setUp().dispatch(tiers, args)).toMatchObject(expected);
});

describe("the tier host", () => {
  test("hands the work back to a calling agent", async () => {
    const outcome = await setUp().dispatch("absent,host,echo", [], { CLAUDECODE: "1" });
    expect(outcome).toMatchObject({
      exitCode: 2,
      tried: ["absent:not_installed", "host:host_agent_required"],
    });
  });

  test("is skipped for any other caller", async () => {
    expect(await setUp().dispatch("host,echo")).toMatchObject({ exitCode: 0, tried: ["echo:null"] });
  });
});

test("dispatches at the same time keep their own prompts", async () => {
  const { project, dispatch } = setUp();
  const outputs = ["one", "two"].map(async (word) => {
    project.write(word, word);
    return (await dispatch("paired", ["--prompt-file", word])).output;
  });
  expect(await Promise.all(outputs)).toEqual(["one", "two"]);
});

test("dispatches share a preflight's outcome, until it is old or the caller's variables change", async () => {
  const { project, dispatch } = setUp();
  const seen = async (env) => [(await dispatch("guarded", [], env)).tried, project.read("preflights").length];
  expect(await seen({})).toEqual([["guarded:preflight_failed"], 1]);
  expect(await seen({})).toEqual([["guarded:preflight_failed"], 1]);
  expect(await seen({ KEY: "k" })).toEqual([["guarded:null"], 2]);
  expect(await seen({ KEY: "k" })).toEqual([["guarded:null"], 2]);
  const folder = project.path(".paneward/dispatch/preflights");
  for (const name of readdirSync(folder)) utimesSync(`${folder}/${name}`, 0, 0);
  expect(await seen({ KEY: "k" })).toEqual([["guarded:null"], 3]);
  expect(readdirSync(folder)).toHaveLength(1);
});

test.each(["SIGINT", "SIGTERM", "SIGHUP"])(
  "%s ends the agent, and the JSON is still printed",
  async (signal) => {
    const { project } = setUp();
    const { child, done } = project.start(
      "dispatch --team team.yaml --agent slow --prompt-file prompt.md".split(" "),
    );
    const agent = Number(await project.written("up"));
    child.kill(signal);
    const { code, json } = await done;
    expect([code, json.exitCode, alive(agent)]).toEqual([130, 130, false]);
  },
);

import { writeFileSync } from "node:fs";
import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fillCommand } from "../../../src/agents/command/placeholders.js";
import { createAgentHost } from "../../../src/agents/create-host.js";
import { LIMITS } from "../../../src/core/limits.js";
import { makeAttempt, NO_PROGRESS } from "../../support/agents/attempt.js";

const host = await createAgentHost();

/** Does for one attempt what the keeper would. */
async function run(options) {
  const attempt = options.attemptDir ? options : makeAttempt(options);
  const { argv, env, stdinFile, resumed } = await host.launch(attempt);
  const stdin = stdinFile ? { file: stdinFile } : "ignore";
  const ran = await execa(argv[0], argv.slice(1), { env, extendEnv: false, stdin, all: true, reject: false });
  writeFileSync(attempt.stdoutFile, ran.stdout);
  writeFileSync(attempt.logFile, ran.all);
  return {
    resumed,
    ...(await host.conclude(attempt, NO_PROGRESS, { exitCode: ran.exitCode, signal: null })),
  };
}

test.each([["cat"], ["cat {promptFile} -"], [["cat", "{promptFile}", "-"]], ['echo "$(cat {promptFile})"']])(
  "%j gets the prompt once, and its stdout is the result",
  async (command) => {
    expect(await run({ definition: { command } })).toMatchObject({
      failure: null,
      result: "The whole prompt.",
    });
  },
);

test("a placeholder's value stays text, however the user has quoted it", async () => {
  const command = `printf '[%s]' {model} "{model}" '{model}' "it's {model}" "$(printf %s {model})" \\'{model}`;
  const awkward = fc.string({ unit: fc.constantFrom(..."'\"$`\\;*() a{}"), minLength: 1 });
  await fc.assert(
    fc.asyncProperty(awkward, async (model) => {
      const { result } = await run({ definition: { command }, work: { model } });
      expect(result).toBe(`[${model}][${model}][${model}][it's ${model}][${model}]['${model}]`);
    }),
    { seed: 6, numRuns: 25, examples: [["$(echo run) {role} $&"]] },
  );
});

test("a flag whose value the task does not set is left out", () => {
  const values = { promptFile: "/p", sessionId: null, model: null, role: "r", maxTurns: null };
  const words = ["agent", "-y", "-m", "{model}", "--turns={maxTurns}", "--role", "{role}", "x", "{model}"];
  expect(fillCommand(words, ["--more"], values).argv).toEqual([
    "agent",
    "-y",
    "--role",
    "r",
    "x",
    "",
    "--more",
  ]);
});

test("args follow a shell string as words", async () => {
  const definition = { command: "printf '[%s]'\n", args: ["a b"] };
  expect((await run({ definition, work: { args: ["$HOME"] } })).result).toBe("[a b][$HOME]");
});

test("`resume` continues under the same id, with the short prompt", async () => {
  const definition = { command: "echo new {sessionId}", resume: "echo old {sessionId}; cat" };
  const first = await run({ definition });
  expect(first.result).toMatch(/^new [\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-8[\da-f]{3}-[\da-f]{12}$/);
  expect(await run({ definition, session: first.session })).toMatchObject({
    resumed: true,
    result: `old ${first.session.sessionId}\nCarry on.`,
  });
});

test("without `resume`, it starts afresh", async () => {
  const session = { sessionId: "s1", recordFile: null };
  expect(await run({ definition: { command: "cat" }, session })).toMatchObject({
    resumed: false,
    result: "The whole prompt.",
  });
});

test.each([
  ["echo rate limit", undefined],
  ["echo rate limit >&2; exit 1", "rate_limit"],
  ["echo Out of Steam; exit 1", "usage_limit"],
  ["no-such-agent", "not_installed"],
  ["echo the tests fail; exit 1", null],
])("%j ends in %s", async (command, errorClass) => {
  const { failure } = await run({ definition: { command, errors: { usage_limit: ["out of steam"] } } });
  expect(failure?.errorClass).toBe(errorClass);
});

test("a result over the limit keeps its end, and says where the rest is", async () => {
  const { result } = await run({ definition: { command: "yes é | head -c 1500000; echo END" } });
  expect(Buffer.byteLength(result)).toBeLessThanOrEqual(LIMITS.resultBytes);
  expect(result).toMatch(/^\[Cut to the last 1 MiB\. The whole is in \S+stdout\]\n[é\n]+END$/);
});

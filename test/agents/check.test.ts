import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createAgentHost } from "../../src/agents/create-host.js";
import { makeAttempt } from "../support/agents/attempt.js";

const check = async (options) => (await createAgentHost()).check(makeAttempt(options));

test.each([{ adapter: "claude" }, { command: ["no-such-agent"] }, { command: ["/etc"] }])(
  "%j is not installed",
  async (definition) => {
    expect(await check({ definition, env: { PATH: "/nowhere" } })).toMatchObject({
      errorClass: "not_installed",
    });
  },
);

test("a failed preflight gives its last words", async () => {
  expect(
    await check({ definition: { command: ["cat"], preflight: "echo Sign in first. >&2; exit 3" } }),
  ).toEqual({
    errorClass: "preflight_failed",
    message: "The preflight of worker exited with code 3: Sign in first.",
    retryAtMs: null,
  });
});

test("a preflight whose program is missing has failed", async () => {
  const failure = await check({ definition: { command: ["cat"], preflight: ["no-such-program"] } });
  expect(failure).toMatchObject({
    errorClass: "preflight_failed",
    message: expect.stringContaining("ENOENT"),
  });
});

test("checks of one agent share one preflight, at once and afterwards", async () => {
  const host = await createAgentHost();
  const attempt = makeAttempt({ definition: { command: ["cat"], preflight: "echo ran >> calls" } });
  expect(await Promise.all([host.check(attempt), host.check(attempt)])).toEqual([null, null]);
  await host.check(attempt);
  await host.check({ ...attempt, name: "other" });
  expect(readFileSync(join(attempt.cwd, "calls"), "utf8")).toBe("ran\nran\n");
});

test("a Codex that rejects the hooks' flags is found out before it starts", async () => {
  const command = ["sh", "-c", "echo \"error: unexpected argument '-c' found\" >&2; exit 2"];
  const failure = await check({ definition: { adapter: "codex", command } });
  expect(failure.errorClass).toBe("preflight_failed");
  expect(failure.message).toMatch(
    /Codex rejected a flag \(error: unexpected argument '-c' found\).*0\.177\.3/,
  );
});

test("a preflight is over when it exits, though a process that it left holds its pipes", async () => {
  const preflight = "sleep 120 & echo $! > left; echo No login.; exit 1";
  const attempt = makeAttempt({ definition: { command: ["cat"], preflight } });
  const failure = await (await createAgentHost()).check(attempt);
  process.kill(Number(readFileSync(join(attempt.cwd, "left"), "utf8")));
  expect(failure.message).toBe("The preflight of worker exited with code 1: No login.");
});

test("a --settings that is a FIFO is refused unread", async () => {
  const definition = { adapter: "claude", command: ["cat"], args: ["--settings", "fifo"] };
  const attempt = makeAttempt({ definition });
  execFileSync("mkfifo", [join(attempt.cwd, "fifo")]);
  expect(await (await createAgentHost()).check(attempt)).toMatchObject({
    errorClass: "preflight_failed",
    message: expect.stringContaining("regular file"),
  });
});

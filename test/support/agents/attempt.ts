import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { addMark, writePlan } from "../../../src/agents/plan.js";

export const EXIT_OK = { exitCode: 0, signal: null };
export const NO_PROGRESS = { session: null, finalText: null };

/** An attempt as the runner would describe it, in a folder that goes when the test ends. */
export function makeAttempt({ definition = {}, work = {}, env = {}, ...rest } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "paneward-agent-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [cwd, attemptDir] = [join(root, "project"), join(root, "run/task/1")];
  for (const folder of [cwd, attemptDir]) mkdirSync(folder, { recursive: true });
  const blank = { adapter: "command", command: null, resume: null, preflight: null };
  return {
    name: "worker",
    definition: { ...blank, args: [], env: {}, errors: {}, roles: {}, ...definition },
    work: {
      kind: "agent",
      tiers: ["worker"],
      prompt: "",
      model: null,
      role: null,
      maxTurns: null,
      args: [],
      ...work,
    },
    interactive: false,
    cwd,
    env: { HOME: join(root, "home"), PATH: "/usr/bin:/bin", ...env },
    paneward: ["/opt/my node", "/opt/paneward.js"],
    runDir: join(root, "run"),
    taskDir: join(root, "run/task"),
    attemptDir,
    logFile: join(attemptDir, "log"),
    stdoutFile: join(attemptDir, "stdout"),
    session: null,
    prompts: { fresh: "The whole prompt.", resumed: "Carry on." },
    hookTimeoutMs: 60_000,
    mayRetry: true,
    ...rest,
  };
}

/** What a real agent wrote, trimmed. `part` is `record` or `stdout`. */
export function fixture(agent, scenario, part) {
  return fileURLToPath(
    new URL(`../../../fixtures/agents/${agent}/${scenario}.${part}.jsonl`, import.meta.url),
  );
}

/** An attempt of a built-in agent that has taken its prompt. `mark` stands for one of its hooks. */
export function promptedAttempt(adapter, { definition, recordOffset = 0, ...rest } = {}) {
  const attempt = makeAttempt({ definition: { adapter, ...definition }, ...rest });
  const session = { sessionId: "s1", recordFile: join(attempt.env.HOME, "projects/here/s1.jsonl") };
  const { interactive, cwd, attemptDir } = attempt;
  writePlan(attemptDir, { adapter, interactive, cwd, session, recordOffset });
  writeFileSync(attempt.logFile, "");
  const mark = (kind, fields) => addMark(attemptDir, { kind, session, ...fields });
  mark("session");
  mark("turn");
  const replay = (scenario) => {
    mkdirSync(join(session.recordFile, ".."), { recursive: true });
    copyFileSync(fixture(adapter, scenario, "record"), session.recordFile);
    if (interactive) return;
    for (const file of [attempt.stdoutFile, attempt.logFile])
      copyFileSync(fixture(adapter, scenario, "stdout"), file);
  };
  return { attempt, session, mark, replay };
}

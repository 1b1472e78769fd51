import { expect, test } from "vitest";
import { gate, kill, Project } from "../support/project.js";
import { until } from "../support/until.js";

const linesOf = (text, pattern) => text.split("\n").filter((line) => pattern.test(line));
const inTurns = {
  a: `echo a1; touch a.open; ${gate("b")}; printf 'a2'`,
  b: `${gate("a")}; echo b1; touch b.open; echo b2 >&2`,
};

test("stream prints each line while its task runs, and before that task's end", async () => {
  const project = new Project({
    tasks: { a: { run: `printf '\\033[31m1%%\\r2%%\\nhalf '; ${gate("a")}; printf é`, check: "echo sound" } },
  });
  const run = project.start(["run", "--output", "stream"]);
  await until("the first line is printed", () => run.output().includes("[a] 2%\n"));
  project.open("a");
  expect(linesOf((await run.done).stdout, /^\[a\]/).map((line) => line.slice(4))).toEqual([
    "started (headless)",
    "2%",
    "half é",
    "runs its check",
    "sound",
    "succeeded",
  ]);
});

test("stream goes on with a service's output after the service is ready", async () => {
  const project = new Project({
    tasks: {
      db: { run: `${gate("user")}; echo served; ${gate("never")}`, ready: "true" },
      user: { run: `touch user.open; ${gate("seen")}`, needs: "db" },
    },
  });
  const run = project.start(["run", "--output", "stream"]);
  await until("the service's line is printed", () => run.output().includes("[db] served\n"));
  project.open("seen");
  expect((await run.done).code).toBe(0);
});

test("grouped keeps each task's output together, with all its attempts", async () => {
  const again = { run: "echo try$PANEWARD_ATTEMPT; false", retries: 1 };
  const project = new Project({ tasks: { ...inTurns, again, silent: "true" } });
  const { stderr, json } = await project.run(["--output", "grouped"]).done;
  expect(json.status).toBe("failed");
  expect(stderr).toContain("── a: succeeded ──\na1\na2\n");
  expect(stderr).toContain("── b: succeeded ──\nb1\nb2\n");
  expect(stderr).toContain("── again: failed ──\ntry1\n[paneward: attempt 2]\ntry2\n");
  expect(stderr).not.toContain("── silent");
});

test.each(["stream", "grouped"])("%s loses no line of a flood, and shows an agent's answer", async (mode) => {
  const project = new Project({
    agents: { shout: { command: "tr a-z A-Z" } },
    tasks: { a: "seq 200000", b: { agent: "shout", prompt: "hello" } },
  });
  const { stdout } = await project.cli(["run", "--output", mode]);
  const numbers = linesOf(stdout, /^(\[a\] )?\d+$/).map((line) => Number(line.replace("[a] ", "")));
  expect(numbers).toEqual(Array.from({ length: 200_000 }, (_, index) => index + 1));
  expect(linesOf(stdout, /^(\[b\] )?HELLO$/)).toHaveLength(1);
});

test("retry and resume print what is theirs, and not what had ended", async () => {
  const project = new Project({
    tasks: {
      early: "echo out-early",
      late: { run: `echo out-$PANEWARD_ATTEMPT; ${gate("late")}`, needs: "early" },
    },
  });
  await project.run(["--detach"]).done;
  await project.event("worker.started", { taskId: "late" });
  await kill((await project.status()).runnerPid);
  project.open("late");
  await project.event("worker.ended", { taskId: "late" });
  const printed = async (...args) => linesOf((await project.cli(args)).stdout, /out-/);
  expect(await printed("resume", "--output", "grouped")).toEqual(["out-1"]);
  expect(await printed("retry", "late", "--force", "--output", "stream")).toEqual(["[late] out-2"]);
});

test("a reader that leaves costs the run nothing", async () => {
  const project = new Project();
  const run = project.start(["exec", "seq 100000; exit 3", "--output", "stream"]);
  run.child.stdout.destroy();
  expect((await run.done).code).toBe(1);
});

/** The lines that GitHub's runner would take for commands. */
const commandsIn = (text) => text.split(/\r\n|\r|\n/).filter((line) => /^[\s\x85]*::|##\[/.test(line));
const COMMANDS =
  "::error::one\n  ::endgroup::\nx\r::warning::two\nsee ##[add-mask]three\n#\x1b[K#[error]four\n```\n";

test.each([
  [[], []],
  [["--output", "stream"], []],
  [
    ["--output", "grouped", "--json"],
    ["::group::##\\[error]a%250A|: failed", "::endgroup::"],
  ],
])("on GitHub Actions with %j, the only commands are %j", async (flags, commands) => {
  const project = new Project({
    tasks: {
      "##[error]a%0A|": 'cat text; paneward note "$(cat text)"; false',
      quiet: "paneward done --file text",
    },
  });
  project.write("text", COMMANDS);
  project.write("summary.md", "Earlier.\n");
  const env = { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: project.path("summary.md") };
  const done = await project.cli(["run", ...flags], { env });
  expect([done.code, commandsIn(done.stdout + done.stderr)]).toEqual([1, commands]);
  if (flags.includes("--json")) expect(done.json.tasks[1].result).toContain("##[add-mask]");
  const summary = project.read("summary.md");
  expect(summary).toMatch(/^Earlier\.\n\n### .*: failed\n/);
  expect(summary).toContain("\n| \\#\\#\\[error\\]a%0A\\| | ✗ failed |");
  expect(summary).toMatch(/\n````text\n::error::one\n.*\n```\n````\n$/s);
});

import { execFileSync } from "node:child_process";
import { execa } from "execa";
import { expect, test } from "vitest";
import { paneward } from "../jobs/support/service.js";
import { CLI } from "../support/project.js";
import { puppet, Stage } from "./stage.js";

async function leading(team = {}) {
  const stage = await Stage.open({
    agents: { echo: { command: "cat" } },
    tasks: { lead: puppet("lead") },
    ...team,
  });
  const env = { ...stage.env, ...(await stage.envOf("lead")) };
  const bash = (script, input = "") =>
    execa("bash", ["-c", `paneward() { "${process.execPath}" "${CLI}" "$@"; }; ${script}`], {
      ...{ cwd: stage.dir, env, extendEnv: false, input, reject: false },
    });
  return { stage, bash };
}

const ADD = "paneward add kid --wait --agent echo --prompt-file";

test.each([
  { from: "a pipe on stdin", script: `echo héllo | ${ADD} /dev/stdin` },
  { from: "a socket on stdin", script: `${ADD} /dev/stdin`, input: "héllo" },
  { from: "a process substitution", script: `${ADD} <(echo héllo)` },
  { from: "a FIFO", script: `mkfifo fifo; echo héllo > fifo & ${ADD} fifo` },
  { from: "a pipe, in UTF-16", script: `${ADD} <(printf '\\xff\\xfeh\\0\\xe9\\0l\\0l\\0o\\0')` },
])("a child's prompt may come from $from", async ({ script, input }) => {
  const { bash } = await leading();
  expect(await bash(script, input)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("héllo") });
});

test("a prompt file that is endless, empty, missing or beside a prompt is bad usage", async () => {
  const { stage, bash } = await leading();
  for (const [rest, words] of [
    ["<(yes)", "4 MiB"],
    ["/dev/null", "is empty"],
    ["absent", "no file"],
    ["team.yaml --prompt x", "twice"],
  ]) {
    expect(await bash(`${ADD} ${rest}`)).toMatchObject({
      exitCode: 3,
      stderr: expect.stringContaining(words),
    });
  }
  expect(stage.events("task.added")).toEqual([]);
});

test("adding a child again does not need its prompt file", async () => {
  const { bash } = await leading();
  const { stdout } = await bash(`echo hello > p; ${ADD} p > /dev/null; rm p; ${ADD} p`);
  expect(stdout).toContain("hello");
});

test("the runner refuses a FIFO or a device as an added task's prompt file, and goes on", async () => {
  const { stage } = await leading({ defaults: { promptFile: "fifo" } });
  execFileSync("mkfifo", [stage.path("fifo")]);
  const run = paneward.openRun({ cwd: stage.dir, env: stage.env });
  for (const keys of [{ promptFile: "/dev/zero" }, { promptFile: "fifo" }, {}]) {
    await expect(run.add("kid", { agent: "echo", ...keys })).rejects.toThrow(/not a regular file/);
  }
  expect(await run.add("kid", { agent: "echo", prompt: "x" })).toBe(true);
});

test.each([
  "head -c 2000000 /dev/zero | paneward done --file -",
  "paneward done --file <(head -c 2000000 /dev/zero)",
])("`%s` names the limit, and does not read to the end", async (script) => {
  const { bash } = await leading();
  const { stderr } = await bash(script.replace("head -c 2000000 /dev/zero", "{ $& && echo drained >&2; }"));
  expect(stderr).toContain("1 MiB");
  expect(stderr).not.toContain("drained");
});

test("a result of exactly the limit is taken whole", async () => {
  const { stage, bash } = await leading();
  await bash("yes | head -c 1048576 | paneward done --file -");
  expect((await stage.finished()).tasks[0].result).toHaveLength(1048576);
});

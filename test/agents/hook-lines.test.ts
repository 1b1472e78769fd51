// The worker stands in for an agent: it keeps an MCP server, and the test runs its hooks as the agent would.

import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { writePlan } from "../../src/agents/plan.js";
import { sha256 } from "../../src/core/digest.js";
import { LINES_FOLDER } from "../../src/os/hook-line.js";
import { systemTable } from "../../src/os/identity.js";
import { kill, Project } from "../support/project.js";
import { until } from "../support/until.js";

const WORKER = `sleep 1000 | PANEWARD_AGENT_DIR=$PWD paneward mcp & echo $! > server
node -p 'JSON.stringify(process.env)' > env; wait; exec sleep 1000`;

async function startWorker() {
  const approvals = { allow: ["echo *"], deny: ["git push*"] };
  const project = new Project({ approvals, tasks: { work: WORKER } });
  const session = { sessionId: "s1", recordFile: null };
  writePlan(project.dir, { adapter: "codex", interactive: false, cwd: project.dir, session, screens: true });
  // A run in the foreground would replace a runner that is killed.
  await project.run(["--detach"]).done;
  const env = { ...JSON.parse(await project.written("env")), PANEWARD_AGENT_DIR: project.dir };
  const copies = join(project.env.HOME, ".local/state/paneward/programs");
  const folder = join(copies, readdirSync(copies)[0], LINES_FOLDER);
  const lines = (ending) =>
    (existsSync(folder) ? readdirSync(folder) : []).filter((name) => name.endsWith(ending));
  await until("the lines are open", () => lines("-line").length === 4);
  const fire = (event, command, changes = {}) => {
    const call = { hook_event_name: event, session_id: "s1", tool_name: "Bash", tool_input: { command } };
    const options = { env: { ...env, ...changes }, extendEnv: false, reject: false };
    return execa("paneward", ["hook"], { ...options, input: JSON.stringify(call) });
  };
  const decisionOf = ({ stdout }) => JSON.parse(stdout).hookSpecificOutput.decision;
  const ask = async (command, changes) => decisionOf(await fire("PermissionRequest", command, changes));
  const server = Number(await project.written("server"));
  return { project, fire, ask, decisionOf, lines, folder, server };
}

/** Variables with which Node cannot start, since its configuration of OpenSSL is broken. */
const withoutNode = (project) => {
  project.write("broken.cnf", "nodejs_conf = [\n");
  return { OPENSSL_CONF: project.path("broken.cnf") };
};

describe.runIf(process.platform === "linux")("an agent's MCP server", () => {
  test("answers hooks with no start of Node, each with its own answer and its text intact", async () => {
    const { project, fire, ask, lines } = await startWorker();
    const noNode = withoutNode(project);
    expect((await fire("Stop", "", noNode)).exitCode).not.toBe(0);
    // A hook that came too late for a line leaves a `.taken` file with no line beside it.
    const freeLines = () => lines("-line").filter((name) => !lines(".taken").includes(`${name}.taken`));
    const free = () => until("the lines are free", () => freeLines().length === 4);
    const text = `echo '$HOME \`id\` \\n %s é\u0081 ${"long ".repeat(15_000)}'`;
    for (let round = 0; round < 3; round++) {
      await free();
      const answers = await Promise.all([text, "git push", "echo a"].map((command) => ask(command, noNode)));
      expect(answers.map(({ behavior }) => behavior)).toEqual(["allow", "deny", "allow"]);
    }
    const digest = sha256(`Bash ${JSON.stringify({ command: text })}`);
    expect(project.events("approval.requested", { digest })).toHaveLength(3);
    await free();
    expect(await fire("PreToolUse", "ls", noNode)).toMatchObject({ exitCode: 0, stdout: "" });
    expect((await fire("PreToolUse", "git push", noNode)).stdout).toContain('"permissionDecision":"deny"');

    await kill((await project.status()).runnerPid);
    await free();
    expect((await ask("echo b", noNode)).behavior).toBe("allow");
    expect((await ask("git push -f", noNode)).behavior).toBe("deny");
  });

  test("leaves a call that waits for a person to a process of its own", async () => {
    const { project, fire, decisionOf, server } = await startWorker();
    const command = "make '$HOME `id` \\\\ é\u0081'\nEND";
    const hook = fire("PermissionRequest", command);
    const { data } = await project.event("approval.requested");
    expect(data.input).toBe(`Bash ${JSON.stringify({ command })}`);
    expect(systemTable().argv(hook.pid)[1]).toMatch(/paneward\.cjs$/);
    await kill(server);
    await project.cli(["approve", data.id]);
    expect(decisionOf(await hook).behavior).toBe("allow");
    expect(project.events("approval.requested")).toHaveLength(1);
  });

  test("does not answer for a hook that has another token", async () => {
    const { project, ask } = await startWorker();
    expect((await ask("echo a", { PANEWARD_TOKEN: "stale" })).behavior).toBe("deny");
    expect(project.events("approval.requested")).toEqual([]);
  });

  test("is not mistaken for another process that has its pid", async () => {
    const { ask, lines, folder } = await startWorker();
    for (const name of lines("-line"))
      renameSync(join(folder, name), join(folder, name.split("-").with(2, "1").join("-")));
    expect((await ask("echo a")).behavior).toBe("allow");
    expect(lines(".taken")).toEqual([]);
  });

  test("that is stopped, or dies with a hook unanswered, holds up no hook and lets no call through", async () => {
    const { project, ask, lines, server } = await startWorker();
    process.kill(server, "SIGSTOP");
    await until("the server is stopped", () => readFileSync(`/proc/${server}/stat`, "utf8").includes(") T "));
    expect((await ask("git push")).behavior).toBe("deny");
    process.kill(server, "SIGCONT");

    // The server cannot answer while the runner does not.
    const { runnerPid } = await project.status();
    process.kill(runnerPid, "SIGSTOP");
    const unanswered = ask("git push");
    await until("a line is taken", () => lines(".taken").length > 0);
    await kill(server);
    process.kill(runnerPid, "SIGCONT");
    expect((await unanswered).message).toContain("git push*");
    expect((await ask("echo a")).behavior).toBe("allow");
  });
});

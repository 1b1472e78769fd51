import { execFileSync } from "node:child_process";
import { describe, expect, onTestFinished, test } from "vitest";
import { signalQuietly } from "../../../src/os/identity.js";
import { ACCOUNTS } from "../../support/agents/accounts.js";
import { say, shell, startModelApi } from "../../support/agents/model-api.js";
import { lacks } from "../../support/programs.js";
import { alive, CLI, gate, kill, Project } from "../../support/project.js";
import { Fleet, useServer } from "../../support/temporal/fleet.js";
import { lacksTemporal } from "../../support/temporal/install.js";
import { makeCertificate, startGateway } from "../../support/temporal/relays.js";
import { Tmux } from "../../support/tmux.js";
import { until } from "../../support/until.js";

describe.skipIf(lacksTemporal())("on a real server", () => {
  const server = useServer();

  test.skipIf(lacks("tmux"))(
    "a task gets a pane, and finishes headless when tmux dies under serve",
    async () => {
      const [fleet, tmux, machine] = [new Fleet(server), new Tmux(), new Project()];
      const argv = [process.execPath, CLI, "serve", ...fleet.flags()];
      const own = tmux.window(argv, { cwd: machine.dir, env: machine.env });
      const pid = Number(tmux.call("display-message", "-p", "-t", own, "#{pane_pid}"));
      onTestFinished(() => alive(pid) && signalQuietly(pid, "SIGKILL"));
      const run = `echo "in $PANEWARD_SURFACE"; ${gate("$PANEWARD_SURFACE").replaceAll("'", '"')}`;
      const project = fleet.team({ a: run });
      const { done } = project.run();
      await until("a pane shows the task", () =>
        tmux.panes().some((id) => tmux.screen(id).includes("in tmux")),
      );

      machine.open("headless");
      await kill(tmux.pid);
      expect((await done).json.tasks).toMatchObject([{ status: "succeeded", attempts: [{}] }]);
      expect((await project.cli(["logs", "a"])).stdout).toMatch(/in tmux.*in headless/s);
      await until("serve has left", () => !alive(pid));
    },
  );

  test("Claude Code works in a worktree there, is approved there, and is followed up", async () => {
    const fleet = new Fleet(server);
    const api = await startModelApi((request) => {
      if (request.text.includes("And now?")) return say(`I recall ${request.results.length} call.`);
      return request.results.length === 0 ? shell(request, "touch made && pwd") : say(request.results[0]);
    });
    onTestFinished(api.close);
    const machine = await fleet.machine();
    const git = (...args) => execFileSync("git", args, { cwd: machine.dir, env: machine.env, stdio: "pipe" });
    git("init");
    git("-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "--allow-empty", "-m", "Start");
    const project = fleet.team(
      { a: { agent: "claude", prompt: "Go.", worktree: true }, b: { followUp: "a", prompt: "And now?" } },
      { agents: { claude: ACCOUNTS.claude({ home: machine.env.HOME, url: api.url }) } },
    );
    const { done } = project.run();
    const notes = () => project.events("worker.noted").map(({ data }) => data.text);
    const held = await until("a call is held", () => notes().find((text) => text.includes("approve")));
    const [, command] = held.split(`On ${machine.name}: paneward `);
    execFileSync("sh", ["-c", `"$0" "$1" ${command}`, process.execPath, CLI], { cwd: "/", env: machine.env });

    const [a, b] = (await done).json.tasks;
    expect(a.result).toContain(`${machine.env.HOME}/.local/state/paneward/worktrees/`);
    expect(b.result).toBe("I recall 1 call.");
  });

  test.skipIf(lacks("openssl"))("Temporal's variables give the address, namespace, TLS and key", async () => {
    const fleet = new Fleet(server);
    const { caFile, tls } = makeCertificate(new Project().dir, "temporal.test");
    const judge = ({ authorization }) => authorization !== "Bearer made-up" && { refuse: 16 };
    const env = {
      TEMPORAL_ADDRESS: await startGateway(server, judge, tls),
      TEMPORAL_NAMESPACE: "other",
      TEMPORAL_API_KEY: "made-up",
      TEMPORAL_TLS_SERVER_CA_CERT_PATH: caFile,
      TEMPORAL_TLS_SERVER_NAME: "temporal.test",
    };
    const machine = await fleet.machine({ env, address: null });
    expect(machine.serving.output()).toContain('"other"');
    const project = fleet.team(
      { a: 'paneward done "key=$TEMPORAL_API_KEY"' },
      { env, options: { address: null } },
    );
    expect((await project.run().done).json.tasks[0].result).toBe("key=");

    const wrong = { env: { TEMPORAL_API_KEY: "wrong" } };
    const refused = { code: "temporal_unreachable", message: expect.stringContaining("Refused") };
    expect((await project.cli(["run", "--json"], wrong)).json.tasks).toMatchObject([
      { status: "failed", error: refused },
    ]);
    expect((await machine.cli(["serve", "--json"], wrong)).json.error).toMatchObject(refused);
  });

  test("a question is shown at home, and answered on the machine", async () => {
    const fleet = new Fleet(server);
    const machine = await fleet.machine();
    const project = fleet.team({ a: `paneward done "$(paneward ask 'Which colour?')"` });
    const { done } = project.run();
    const asks = ({ data }) => data.text.includes(`On ${machine.name}: paneward answer q1`);
    await until("the question is shown", () => project.events("worker.noted").some(asks));
    await machine.cli(["answer", "q1", "Green"]);
    expect((await done).json.tasks[0].result).toBe("Green");
  });

  test("the team's approval mode and recovery go along, and a held command is not repeated unasked", async () => {
    const fleet = new Fleet(server);
    const machine = await fleet.machine();
    const project = fleet.team(
      {
        deploy: { run: "paneward hold --key k -- sh -c 'echo once >> deploys'; false", retries: 1 },
        limited: { agent: "refusing", prompt: "Go." },
      },
      {
        approvals: { mode: "auto" },
        recovery: { maxAttempts: 0 },
        agents: { refusing: { command: "echo once >> tries; echo 429; false" } },
      },
    );
    const { tasks } = (await project.run().done).json;
    expect(tasks.map(({ status }) => status)).toEqual(["needs_attention", "needs_attention"]);
    expect(tasks[0].error.message).toContain("held command");
    expect([machine.lines("deploys"), machine.lines("tries")]).toEqual([["once"], ["once"]]);
  });

  test("a child's question and its failure are both told at home, but not an optional child's failure", async () => {
    const fleet = new Fleet(server);
    const machine = await fleet.machine();
    const project = fleet.team({
      a: "paneward add extra --optional --wait -- false; paneward add kid --wait -- sh -c 'paneward ask Colour?; exit 4'; true",
    });
    const { done } = project.run();
    const asks = ({ data }) => /^Its child kid: .*paneward answer q1/s.test(data.text);
    await until("the question is shown", () => project.events("worker.noted").some(asks));
    await machine.cli(["answer", "q1", "Green"]);
    const { code, json } = await done;
    expect([code, json.tasks[0].error.message]).toEqual([2, expect.stringMatching(/child kid.*code 4/)]);
  });

  test("a follow-up may have a cwd of its own", async () => {
    const fleet = new Fleet(server);
    const machine = await fleet.machine();
    const tasks = { a: { agent: "where", prompt: "1" }, b: { followUp: "a", prompt: "2", cwd: "sub" } };
    const project = fleet.team(tasks, { agents: { where: { command: "pwd", resume: "pwd" } } });
    for (const place of [project, machine]) place.write("sub/file", "");
    const results = (await project.run().done).json.tasks.map(({ result }) => result);
    expect(results).toEqual([machine.dir, machine.path("sub")]);
  });

  test("a namespace that is not there is a certain refusal, for a task and for serve", async () => {
    const fleet = new Fleet(server);
    const project = fleet.team({ a: "true" }, { options: { namespace: "absent" } });
    const error = { code: "temporal_unreachable", message: expect.stringContaining("namespace absent") };
    expect((await project.run().done).json.tasks).toMatchObject([{ status: "failed", error }]);
    const { code, json } = await project.cli(["serve", "--json", "--namespace", "absent", ...fleet.flags()]);
    expect({ code, ...json }).toMatchObject({ code: 3, error });
  });

  test("a folder that the machine lacks fails the task, and a timeout stops one", async () => {
    const fleet = new Fleet(server);
    const machine = await fleet.machine();
    const project = fleet.team({ a: { run: "true", cwd: "web" }, b: { run: "sleep 3600", timeout: "5s" } });
    project.write("web/keep", "");
    const [a, b] = (await project.run().done).json.tasks;
    expect(a).toMatchObject({
      status: "failed",
      error: { message: expect.stringContaining(machine.path("web")) },
    });
    expect(b).toMatchObject({ status: "failed", attempts: [{ outcome: "timed_out", warning: null }] });
  });
});

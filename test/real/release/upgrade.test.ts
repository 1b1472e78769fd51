import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { GIT_IDENTITY } from "../../../scripts/pin-release/stored.mjs";
import { never, say, shell } from "../../support/agents/model-api.js";
import { count, PROMPT, prepareAgent } from "../../support/agents/rig.js";
import { alive, attemptsOf, gate, kill, Project } from "../../support/project.js";
import { cliOf, RELEASES } from "../../support/release.js";
import { Tmux } from "../../support/tmux.js";

describe.each(RELEASES)("upgrading from %s in mid-run", (commit) => {
  const asRelease = (project, ...args) => project.cli(args, { cli: cliOf(commit) });
  const start = (project) => asRelease(project, "run", "--detach", "--run-id", "r1");

  test("the release's runner refuses --dependants whole, and a new one finds what is stale", async () => {
    const project = new Project({ tasks: { a: "true", b: { run: "true", needs: "a" }, long: gate("long") } });
    await start(project);
    await project.event("task.succeeded", { taskId: "b" });
    const retry = (...args) => project.cli(["retry", ...args, "--detach", "--json"]);
    expect((await retry("a", "--force", "--dependants")).json.error.code).toBe("runner_too_old");
    await retry("a", "--force");
    await project.event("task.succeeded", { taskId: "a" }, { nth: 2 });
    expect((await project.task("b")).stale).toBe(true);

    await kill((await project.status()).runnerPid);
    await retry("b", "--dependants");
    project.open("long");
    await project.event("run.finished");
    expect(await project.task("b")).toMatchObject({ stale: false, attempts: { length: 2 } });
  });

  test("a new runner adopts the workers and panes of the release's keeper", async () => {
    const tmux = new Tmux();
    const tasks = {
      shown: `echo shown >> starts; ${gate("shown")}; paneward done seen`,
      asks: { run: 'paneward done "$(paneward ask Which?)"', visible: false, timeout: "10m" },
      endless: "echo $$ > endless; sleep 600",
      later: { run: 'echo later >> "$HOME/../project/starts"', needs: "shown", worktree: true },
    };
    const project = new Project({ tasks }, { env: { ...tmux.env, ...GIT_IDENTITY } });
    for (const args of [["init"], ["commit", "--allow-empty", "-m", "Start"]])
      execFileSync("git", args, { cwd: project.dir, env: project.env, stdio: "pipe" });
    await start(project);
    await project.event("question.asked");
    await project.event("worker.started", {}, { nth: 3 });
    const endless = Number(await project.written("endless"));
    const { runnerPid, keeperPid } = await project.status();
    expect((await project.cli(["resume", "--json"])).json.error.code).toBe("run_locked");

    await kill(runnerPid);
    await project.cli(["resume", "--detach"]);
    expect((await project.status()).keeperPid).toBe(keeperPid);
    expect((await asRelease(project, "resume", "--json")).json.error.code).toBe("run_locked");
    await project.cli(["answer", "q1", "That one."]);
    await project.cli(["cancel", "endless"]);
    project.open("shown");
    await project.event("run.finished");

    const status = await project.status();
    expect(attemptsOf(status)).toEqual({
      shown: ["tmux:succeeded"],
      asks: ["headless:succeeded"],
      endless: ["tmux:cancelled"],
      later: ["tmux:succeeded"],
    });
    expect(status.tasks.map(({ result }) => result)).toEqual(["seen", "That one.", null, null]);
    expect([project.read("starts"), alive(endless), alive(keeperPid)]).toEqual([
      "shown\nlater\n",
      false,
      false,
    ]);
  });

  test("a new keeper ends what the release's keeper left", async () => {
    const run = `test "$PANEWARD_ATTEMPT" = 2 && exit; (setsid sh -c 'echo $$ > daemon; exec sleep 600' &); sleep 600`;
    const project = new Project({ tasks: { a: run } });
    await start(project);
    const daemon = Number(await project.written("daemon"));
    await project.event("worker.started");
    const { runnerPid, keeperPid } = await project.status();
    for (const pid of [runnerPid, keeperPid]) await kill(pid);
    expect([(await project.cli(["resume"])).code, alive(daemon)]).toEqual([0, false]);
  });

  test.each(["claude", "codex", "pi"])(
    "%s, started by the release, goes on in its conversation",
    async (agent) => {
      const run = await prepareAgent(agent, {
        surface: "tmux",
        tasks: { next: { followUp: "work", prompt: "Go on." } },
        script: (request, index) =>
          index === 0
            ? shell(request, "echo TOOL-$((6 * 7))")
            : index === 1
              ? never()
              : say(`Turn ${index}.`),
      });
      await start(run.project);
      await run.requested(2);
      await run.saved("TOOL-42");
      await kill((await run.project.status()).runnerPid);
      await run.cli("resume", "--detach");
      run.closePane();
      expect([(await run.succeeds()).result, (await run.succeeds("next")).result]).toEqual([
        "Turn 2.",
        "Turn 3.",
      ]);
      expect(count(run.requests.at(-1).text, PROMPT)).toBe(1);
    },
  );
});

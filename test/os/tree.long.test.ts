import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { identify, isAlive, signalQuietly, systemTable } from "../../src/os/identity.js";
import { ProcessTree } from "../../src/os/tree.js";
import { isSurfaceServer } from "../../src/surface/servers.js";
import { forcedDarwinTable } from "../support/darwin.js";
import { asOrdinaryUser } from "../support/machine.js";
import { lacks } from "../support/programs.js";
import { alive, gate, kill, Project } from "../support/project.js";
import { STUBBORN_KIDS } from "../support/scripts.js";

const newMarker = () => `pw${randomBytes(12).toString("hex")}`;

function leader(project, script, markers) {
  const env = { ...project.env, PANEWARD_MARKERS: markers };
  const child = spawn("sh", ["-c", script], { cwd: project.dir, env, detached: true, stdio: "ignore" });
  onTestFinished(() => void (child.exitCode ?? child.signalCode ?? signalQuietly(-child.pid, "SIGKILL")));
  return child.pid;
}

describe("a tree that another process started", () => {
  test("is ended whole, a marked orphan included, and its neighbour is not", async () => {
    const [project, table] = [new Project(), systemTable()];
    const marker = newMarker();
    const orphan = "(setsid sh -c 'echo $$ > orphan; exec sleep 1000' &)";
    const pid = leader(project, `${STUBBORN_KIDS}\n${orphan}; echo > up; sleep 1000`, `outer ${marker}`);
    const neighbour = leader(project, "sleep 1000", "outer other");
    await project.written("up");
    const pids = [pid, await project.written("orphan"), ...project.read("kids").trim().split("\n")].map(
      Number,
    );
    expect(
      await new ProcessTree(
        table,
        { marker, leader: identify(pid, table), trust: "stale" },
        isSurfaceServer,
      ).end(50),
    ).toEqual([]);
    expect([pids.filter(alive), alive(neighbour)]).toEqual([[], true]);
  });

  test("is found by its session on macOS, where no marker shows", async () => {
    const [project, table] = [new Project(), forcedDarwinTable()];
    const pid = leader(
      project,
      "bash -c 'set -m; sleep 1000 & echo $! > job'; echo > up; sleep 1000",
      "hidden",
    );
    await project.written("up");
    const job = Number(project.read("job"));
    expect(table.argv(pid).slice(0, 2)).toEqual(["sh", "-c"]);
    expect(table.get(job)).toMatchObject({
      group: job,
      session: pid,
      startTime: expect.stringMatching(/^\w{3} \w{3} [ \d]\d [\d:]{8} \d{4}$/),
    });
    await new ProcessTree(
      table,
      { marker: newMarker(), leader: identify(pid, table), trust: "stale" },
      isSurfaceServer,
    ).end(50);
    expect([pid, job].filter(alive)).toEqual([]);
  });
});

describe.skipIf(process.platform !== "linux")("a second attempt never meets", () => {
  /** Every descendant holds the task's lock, and the kernel frees it only when the last has gone. */
  async function overlapsOf(leave, { tasks = 1, user = () => ({}) } = {}) {
    const run = `exec 9> $PANEWARD_TASK_ID.lock; flock -n 9 || echo $PANEWARD_TASK_ID >> overlaps
      [ $PANEWARD_ATTEMPT = 2 ] && exit 0; ${leave}`;
    const entries = Array.from({ length: tasks }, (_, index) => [`t${index}`, { run, retries: 1 }]);
    const project = new Project({ concurrency: 16, tasks: Object.fromEntries(entries) });
    expect((await project.run([], user(project)).done).code).toBe(0);
    return project.read("overlaps");
  }

  test("what the first forked as it exited", async () => {
    expect(await overlapsOf("sleep .6; ( (sleep 77 &) & ) & exit 1", { tasks: 120 })).toBe("");
  });

  test("a daemon with no environment, session or parent", async () => {
    expect(
      await overlapsOf(
        "(env -i setsid sh -c 'sleep 20 & : > up' &); until [ -e up ]; do sleep 0.02; done; exit 1",
      ),
    ).toBe("");
  });

  test("a process that keeps forking and exiting", async () => {
    const hopper = `perl -e '$SIG{TERM} = "IGNORE"; open(F, ">up"); $end = time + 20; fork && exit while time < $end'`;
    expect(
      await overlapsOf(`setsid ${hopper} & sleep .6; until [ -e up ]; do sleep 0.02; done; exit 1`),
    ).toBe("");
  });
});

test.skipIf(process.platform !== "linux" || lacks("ssh-agent")).each(["ends", "loses its keeper"])(
  "an ordinary user's ssh-agent, which hides its environment, goes when its task %s",
  async (how) => {
    const run = `[ $PANEWARD_ATTEMPT = 2 ] && exit; eval $(ssh-agent -a "$PWD/agent.sock"); echo $SSH_AGENT_PID > agent; ${gate("a")}`;
    const project = new Project({ tasks: { a: run } });
    const { done } = project.run([], asOrdinaryUser(project));
    const agent = identify(Number(await project.written("agent")));
    onTestFinished(() => void (isAlive(agent) && signalQuietly(agent.pid, "SIGKILL")));
    if (how === "ends") project.open("a");
    else await kill((await project.event("keeper.started")).data.pid);
    expect([(await done).code, isAlive(agent)]).toEqual([0, false]);
  },
);

test.skipIf(lacks("tmux"))(
  "a multiplexer server that a worker started is spared, with its panes",
  async () => {
    const project = new Project({
      tasks: {
        a: "tmux -S ../socket -f /dev/null new-session -d -P -F '#{pid} #{pane_pid}' sleep 1000 > pids",
      },
    });
    expect((await project.run().done).code).toBe(0);
    const pids = project.read("pids").trim().split(" ").map(Number);
    onTestFinished(() => kill(pids[0]));
    expect(pids.map(alive)).toEqual([true, true]);
    expect(
      execFileSync("tmux", ["-S", `${project.root}/socket`, "list-panes"], { encoding: "utf8" }),
    ).toContain("active");
  },
);

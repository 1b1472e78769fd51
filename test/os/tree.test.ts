import { execFileSync, spawn } from "node:child_process";
import { describe, expect, onTestFinished, test } from "vitest";
import { identify, signalQuietly, systemTable } from "../../src/os/identity.js";

import { ProcessTree } from "../../src/os/tree.js";
import { lacks } from "../support/programs.js";
import { alive, kill, Project } from "../support/project.js";
import { STUBBORN_KIDS } from "../support/scripts.js";

function leader(project, script, markers) {
  const env = { ...project.env, PANEWARD_MARKERS: markers };
  const child = spawn("sh", ["-c", script], { cwd: project.dir, env, detached: true, stdio: "ignore" });
  onTestFinished(() => void (child.exitCode ?? child.signalCode ?? signalQuietly(-child.pid, "SIGKILL")));
  return child.pid;
}

describe.each([["the system's table", systemTable]])("with %s", (_, makeTable) => {
  test("a tree is ended whole, a marked orphan included, and its neighbour is not", async () => {
    const [project, table] = [new Project(), makeTable()];
    const marker = `pw-${process.pid}-${Date.now()}`;
    const orphan = "(setsid sh -c 'echo $$ > orphan; exec sleep 1000' &)";
    const pid = leader(project, `${STUBBORN_KIDS}\n${orphan}; echo > up; sleep 1000`, `outer ${marker}`);
    const neighbour = leader(project, "sleep 1000", "outer other");
    await project.written("up");
    const pids = [pid, await project.written("orphan"), ...project.read("kids").trim().split("\n")].map(
      Number,
    );
    expect(
      await new ProcessTree(table, { marker, leader: identify(pid, table), trust: "stale" }).end(50),
    ).toEqual([]);
    expect([pids.filter(alive), alive(neighbour)]).toEqual([[], true]);
  });
});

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

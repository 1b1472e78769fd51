import { describe, expect, test } from "vitest";
import { systemTable } from "../../../src/os/identity.js";
import { alive, attemptsOf, gate, kill, Project } from "../../support/project.js";
import { until } from "../../support/until.js";

/** A worker that leaves a background server, and then does `rest`. */
async function withServer(tty, rest, server = "sleep 1000") {
  const run = `[ $PANEWARD_ATTEMPT = 1 ] || exit 0; ${server} & echo $! $$ > pids; trap '' HUP; ${gate("on")}; ${rest}`;
  const project = new Project({ tasks: { a: { run, tty, keepChildren: true } } });
  const { done } = project.run();
  const [serverPid, worker] = (await project.written("pids")).split(" ").map(Number);
  await project.event("worker.started");
  const ending = async () => ({
    attempts: attemptsOf((await done).json).a,
    server: alive(serverPid),
    worker: alive(worker),
  });
  return { project, keeperPid: (await project.status()).keeperPid, ending };
}

describe.each([false, true])("with keepChildren (tty: %s)", (tty) => {
  const kept = { attempts: ["headless:succeeded"], server: true, worker: false };

  test("`done` ends the worker and leaves its server", async () => {
    const { project, ending } = await withServer(tty, `paneward done; ${gate("never")}`);
    project.open("on");
    expect(await ending()).toEqual(kept);
  });

  test("so it does when the keeper dies before it has ended the worker", async () => {
    // A pty closes with its keeper, and hangs up on whatever does not ignore that.
    const server = "(trap '' HUP; exec sleep 1000)";
    const { project, keeperPid, ending } = await withServer(tty, `paneward done; ${gate("never")}`, server);
    process.kill(keeperPid, "SIGSTOP");
    project.open("on");
    await project.event("token.revoked");
    await kill(keeperPid);
    expect(await ending()).toEqual(kept);
  });

  test("an attempt that is lost with its keeper keeps nothing", async () => {
    const { keeperPid, ending } = await withServer(tty, "");
    await kill(keeperPid);
    expect(await ending()).toEqual({
      attempts: ["headless:lost", "headless:succeeded"],
      server: false,
      worker: false,
    });
  });
});

test("a kept child's terminal keeps its session's leader, without which macOS revokes it, and no longer", async () => {
  const run = `(${gate("kid")}; echo late) & echo $! > kid`;
  const project = new Project({ tasks: { a: { run, tty: true, keepChildren: true } } });
  expect((await project.run().done).code).toBe(0);
  const { session } = systemTable().get(Number(project.read("kid")));
  expect(alive(session)).toBe(true);
  project.open("kid");
  await until("the leader has gone", () => !alive(session));
  expect((await project.cli(["logs", "a"])).stdout).toContain("late");
});

test.each([
  ["exits", "true"],
  ["fails", "false"],
  ["reports", "paneward done; :"],
])("without it, what a worker leaves when it %s is named in the log and the summary", async (_, ending) => {
  const run = `sleep 1000 & echo $! > kid; until ps -o comm= -p $! | grep -q sleep; do :; done; ${ending}`;
  const project = new Project({ tasks: { a: run, tidy: "paneward done" } });
  const { stderr, json } = await project.run().done;
  const named = `sleep (${Number(project.read("kid"))})`;
  expect(json.tasks.map(({ attempts }) => attempts[0].leftovers)).toEqual([[named], []]);
  for (const text of [stderr, (await project.cli(["logs", "a"])).stdout])
    expect(text).toContain(`left running: ${named}. With keepChildren: true`);
});

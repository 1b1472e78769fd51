import { expect, test } from "vitest";
import { until } from "../support/until.js";
import { puppet, Stage } from "./stage.js";

async function holding(team = {}, copies = 1) {
  const stage = await Stage.open({ tasks: { t: puppet("t") }, ...team });
  const worker = await stage.worker("t");
  const holds = Array.from({ length: copies }, () =>
    worker("hold", "--key", "k", "--", "sh", "-c", "echo >> ran"),
  );
  await until("all are waiting", () => holds.every((held) => held.output().includes("Waiting for approval")));
  return { stage, worker, ended: Promise.all(holds.map(({ done }) => done)) };
}

test.each(["a runner", "no runner"])(
  "of racing decisions with %s, one wins and the others are told the outcome",
  async (mode) => {
    const { stage, ended } = await holding();
    if (mode === "no runner") await stage.killRunner();
    const results = await Promise.all(
      ["approve", "deny", "approve", "deny"].map((verb) => stage.cli([verb, "a1", "--json"])),
    );
    const winners = results.filter(({ code }) => code === 0);
    expect(winners).toHaveLength(1);
    const { status } = winners[0].json;
    for (const loser of results.filter(({ code }) => code !== 0)) {
      expect([loser.code, loser.json.error.message]).toEqual([
        1,
        expect.stringContaining(`already ${status}`),
      ]);
    }
    expect([(await ended)[0].code, stage.read("ran")]).toEqual(status === "approved" ? [0, "\n"] : [1, ""]);
  },
);

test("with no runner, an approved command that four processes hold runs once", async () => {
  const { stage, ended } = await holding({}, 4);
  await stage.killRunner();
  await stage.ok("approve", "a1");
  expect([(await ended).map(({ code }) => code), stage.read("ran")]).toEqual([[0, 0, 0, 0], "\n"]);
});

test("a pending call survives a runner's restart", async () => {
  const { stage, ended } = await holding();
  await stage.killRunner();
  await stage.ok("resume", "--detach");
  expect((await stage.task("t")).status).toBe("waiting");
  await stage.ok("approve", "a1");
  expect([(await ended)[0].code, stage.read("ran")]).toEqual([0, "\n"]);
});

test("with no runner, a call still expires", async () => {
  const { stage, ended } = await holding({ approvals: { expireAfter: "3s" } });
  await stage.killRunner();
  expect(await ended).toMatchObject([{ code: 2, stderr: expect.stringContaining("has expired") }]);
});

test("with no runner, a worker's token still cannot approve", async () => {
  const { stage, worker } = await holding();
  await stage.killRunner();
  expect((await worker("approve", "a1", "--json").done).json.error.code).toBe("operator_only");
  expect(stage.events("approval.decided")).toEqual([]);
});

test("a new question waits for a runner and says so; answers and messages need none", async () => {
  const stage = await Stage.open({ tasks: { t: puppet("t") } });
  const worker = await stage.worker("t");
  await stage.killRunner();
  const asking = worker("ask", "Region?");
  await until("it says why it waits", () => asking.output().includes("paneward resume --run r1"));
  await stage.ok("resume", "--detach");
  await stage.event("question.asked");
  await stage.killRunner();
  await stage.ok("answer", "q1", "north");
  expect(await asking.done).toMatchObject({ code: 0, stdout: "north\n" });

  await stage.ok("steer", "t", "Go left.");
  const reads = await Promise.all([1, 2, 3].map(() => worker("inbox").done));
  expect(reads.map(({ stdout }) => stdout).sort()).toEqual(["", "", "Go left.\n"]);
});

test("with no runner, a task's timeout goes on once its call is decided", async () => {
  const run = "paneward hold --key k; sleep 1000";
  const stage = await Stage.open({ tasks: { t: { run, timeout: "5s" } } });
  await stage.event("approval.requested");
  // A request that is answered comes after the step that stopped the clock.
  await stage.ok("mode", "manual");
  await stage.killRunner();
  await stage.ok("approve", "a1");
  expect(await stage.event("worker.timed_out")).toMatchObject({ taskId: "t" });
});

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { gate, Project } from "../support/project.js";
import { until } from "../support/until.js";

const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");

test.each([false, true])(
  "the log holds every byte of workers that print and exit at once (tty: %s)",
  async (tty) => {
    const ids = Array.from({ length: 30 }, (_, index) => `t${index}`);
    const project = new Project({
      defaults: { tty },
      tasks: Object.fromEntries(ids.map((id) => [id, "cat bytes"])),
    });
    const bytes = Buffer.from(Array.from({ length: 1_000_000 }, (_, index) => 11 + ((index * 7) % 245)));
    project.write("bytes", bytes);
    expect((await project.run().done).code).toBe(0);
    const logged = ids.map((id) => digest(readFileSync(`${project.runDir()}/tasks/${id}/1.log`)));
    expect(new Set(logged)).toEqual(new Set([digest(bytes)]));
  },
);

test("headless, a script may name its own stdout and stderr, and nothing waits for input", async () => {
  const script =
    "set -e; echo one; echo two >/dev/stderr; echo three | tee /dev/stdout; cat; [ ! -t 1 ]; echo four";
  const project = new Project({ tasks: { script } });
  expect((await project.run().done).code).toBe(0);
  expect((await project.cli(["logs", "script"])).stdout).toBe("one\ntwo\nthree\nthree\nfour\n");
});

test("a worker that sends its output elsewhere keeps its terminal", async () => {
  const project = new Project({
    tasks: { quiet: { run: "exec >/dev/null 2>&1 </dev/null; sleep 0.3; echo back > /dev/tty", tty: true } },
  });
  expect((await project.run().done).code).toBe(0);
  expect((await project.cli(["logs", "quiet"])).stdout).toBe("back\r\n");
});

test.skipIf(process.platform !== "linux")("a headless worker holds no other worker's terminal", async () => {
  const project = new Project({
    tasks: { held: { run: gate("held"), tty: true }, look: "ls -l /proc/$$/fd > fds; touch held.open" },
  });
  expect((await project.run().done).code).toBe(0);
  expect(project.read("fds")).toContain("/dev/null");
  expect(project.read("fds")).not.toMatch(/ptmx|pts/);
});

test("`logs --follow` goes on into the next attempt, and `--attempt` picks one", async () => {
  const project = new Project({
    tasks: {
      twice: { run: `echo try $PANEWARD_ATTEMPT; ${gate("go")}; [ $PANEWARD_ATTEMPT = 2 ]`, retries: 1 },
    },
  });
  const run = project.run();
  await project.event("worker.started");
  const [logs, events] = [
    project.start(["logs", "twice", "--follow"]),
    project.start(["events", "--follow"]),
  ];
  await until("the first line is shown", () => logs.output() === "try 1\n");
  project.open("go");
  await run.done;
  expect((await logs.done).stdout).toBe("try 1\ntry 2\n");
  expect(
    (await events.done).stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual(project.events());
  expect((await project.cli(["logs", "twice", "--attempt", "1", "--json"])).json.output).toBe("try 1\n");
  expect((await project.cli(["logs", "twice", "--attempt", "3"])).stderr).toContain("no attempt 3");
  expect((await project.cli(["events", "--json"])).json.events).toEqual(project.events());
});

test("a worker's text cannot steer the terminal that shows the summary", async () => {
  const project = new Project({
    tasks: { rude: `paneward note "$(printf '\\033]0;x\\007')"; printf '\\033[2Jwiped\\n'; exit 1` },
  });
  const { stdout } = await project.cli(["run"]);
  expect(stdout).toContain("wiped");
  expect(stdout).not.toMatch(/[\x1b\x07]/);
});

test("a worker that removes the folder of its own log is not held back for it", async () => {
  const project = new Project({ tasks: { a: 'rm -r "$(dirname "$PANEWARD_SCRATCH")"; seq 100000' } });
  expect((await project.run().done).code).toBe(0);
});

import { expect, test } from "vitest";
import { gate, kill, Project } from "../support/project.js";

const refusing = {
  command: "echo start >> starts; echo 'rate limit' >&2; exit 1",
  resume: "echo resume >> starts; cat > told; [ -e well ] || { echo 429 >&2; exit 1; }",
};

test("an exhausted budget is loud in the exit code, the summary and the status, and its command carries the session on", async () => {
  const project = new Project({
    agents: { refusing },
    recovery: { backoff: ["10ms"] },
    tasks: { "my task": { agent: "refusing", prompt: "p" } },
  });
  const { code, stdout } = await project.cli(["run", "--run-id", "r1"]);
  const remedy = "paneward retry 'my task' --run r1";
  expect([code, project.read("starts")]).toEqual([2, "start\nresume\nresume\n"]);
  expect(stdout).toContain(remedy);
  expect((await project.cli(["status"])).stdout).toContain(remedy);
  expect(project.read("told")).toContain("rate_limit");
  const prompts = project
    .events("agent.prompted")
    .map(({ data }) => project.read(`.paneward/runs/r1/${data.promptFile}`));
  expect(prompts).toEqual(["p", expect.stringContaining("attempt 2"), project.read("told")]);

  project.write("well", "");
  expect((await project.cli(["retry", "my task"])).code).toBe(0);
  expect(project.read("starts")).toBe("start\nresume\nresume\nresume\n");
});

test("a scheduled recovery survives its runner, with its due time and count", async () => {
  const project = new Project({
    agents: { refusing },
    recovery: { backoff: ["1h"] },
    tasks: { t: { agent: "refusing", prompt: "p" } },
  });
  await project.run(["--detach"]).done;
  const { data } = await project.event("recovery.scheduled");
  await kill((await project.status()).runnerPid);
  await project.cli(["resume", "--detach"]);
  expect(await project.task("t")).toMatchObject({
    status: "waiting",
    waiting: { until: new Date(data.dueAtMs).toISOString() },
  });
  expect(project.read("starts")).toBe("start\n");
});

test("a failing preflight is run once for many tasks", async () => {
  const agents = {
    unready: { command: "touch spent", preflight: "echo x >> preflights; false" },
    good: { command: "cat" },
  };
  const project = new Project({
    agents,
    concurrency: 2,
    defaults: { agent: ["unready", "good"] },
    tasks: Object.fromEntries([1, 2, 3, 4].map((n) => [`t${n}`, { prompt: "p" }])),
  });
  const { json } = await project.run().done;
  expect(json.tasks.map(({ attempts }) => attempts.map(({ errorClass }) => errorClass))).toEqual(
    Array(4).fill(["preflight_failed", null]),
  );
  expect(project.read("preflights")).toBe("x\n");
});

test("`retry` in a live run asks a failed preflight again", async () => {
  const project = new Project({
    agents: { absent: { command: ["no-such-agent"] }, mended: { command: "cat", preflight: "test -e well" } },
    tasks: { work: { agent: ["absent", "mended"], prompt: "p" }, other: gate("other") },
  });
  const run = project.run();
  await project.event("task.needs_attention");
  project.write("well", "");
  project.start(["retry", "work"]);
  await project.event("task.retried");
  project.open("other");
  expect((await run.done).json.status).toBe("succeeded");
});

test("a parent is told of its child's exhausted budget", async () => {
  const lead = "paneward add kid --wait --agent refusing --prompt p 2> heard; echo $? >> heard";
  const project = new Project({ agents: { refusing }, recovery: { maxAttempts: 0 }, tasks: { lead } });
  expect((await project.run().done).code).toBe(2);
  expect(project.read("heard")).toMatch(/paneward retry kid --run r1.*\n[12]\n$/s);
});

test("an echoed prompt is no error, although the error that it quotes is one when it comes again", async () => {
  const command = `cat; if [ $PANEWARD_ATTEMPT -lt 3 ]; then echo "rate limit"; else echo "bad syntax"; fi; exit 1`;
  const project = new Project({
    agents: { echo: { command } },
    recovery: { backoff: ["10ms"] },
    tasks: { t: { agent: "echo", prompt: `${"Some filler.\n".repeat(3000)}Fix "usage limit reached".\n` } },
  });
  const [{ attempts, error }] = (await project.run().done).json.tasks;
  expect(attempts.map(({ errorClass }) => errorClass ?? null)).toEqual(["rate_limit", "rate_limit", null]);
  expect(error.message).toBe("echo exited with code 1: bad syntax");
});

test("a tier that is not installed does not hide what the one before it did", async () => {
  const project = new Project({
    agents: {
      first: { command: "echo EDITED; echo usage limit reached; exit 1" },
      absent: { command: "no-such-agent" },
      last: { command: "cat" },
    },
    tasks: { t: { agent: ["first", "absent", "last"], prompt: "p" } },
  });
  expect((await project.run().done).json.tasks[0].result).toMatch(/Attempt 1, by first.*EDITED/s);
});

test("the next tier gets a steering message that the one before it had been given", async () => {
  const first = `echo > up; until paneward inbox | grep -q .; do sleep 0.02; done; echo usage limit reached; exit 1`;
  const project = new Project({
    agents: { first: { command: first }, second: { command: "cat" } },
    tasks: { t: { agent: ["first", "second"], prompt: "p" } },
  });
  const run = project.run();
  await project.written("up");
  await project.cli(["steer", "t", "Use tabs."]);
  expect((await run.done).json.tasks[0].result.match(/Use tabs\./g)).toHaveLength(1);
});

test("a follow-up is told of the earlier prompt and answer only where its session cannot go on", async () => {
  const resume = "cat > resumed; echo usage limit reached; exit 1";
  const project = new Project({
    agents: { first: { command: "echo PLUM", resume }, second: { command: "cat" } },
    tasks: {
      a: { agent: "first", prompt: "Name a fruit." },
    },
  });
  await project.run().done;
  const { agents } = JSON.parse(project.read("team.yaml"));
  const b = { followUp: "r1/a", agent: ["first", "second"], prompt: "Which?" };
  project.write("team.yaml", JSON.stringify({ agents, tasks: { b } }));
  const { json } = await project.cli(["run", "--json"]);
  expect(project.read("resumed")).toBe("Which?");
  expect(json.tasks[0].result).toMatch(/^Which\?.*Name a fruit\..*PLUM/s);
});

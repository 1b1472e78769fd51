import { expect, test } from "vitest";
import { alive, gate, kill, Project } from "../support/project.js";

/** It is ready once it has written `up.N`, and leaves `stopped` when it is asked to end. */
const db = {
  run: `trap 'echo "$PANEWARD_ATTEMPT" >> stopped; exit 1' TERM; echo "$PANEWARD_PORT" > port; ${gate("db")}
    echo $$ > "up.$PANEWARD_ATTEMPT"; while :; do sleep 0.05; done`,
  ready: 'test -s "up.$PANEWARD_ATTEMPT"',
};

const endingsOf = ({ tasks }) =>
  Object.fromEntries(tasks.map(({ id, status, error }) => [id, error?.code ?? status]));

test("a service takes no slot, is waited for, is stopped once unneeded, and comes back for a retry", async () => {
  const project = new Project({
    concurrency: 1,
    tasks: {
      db,
      other: "touch db.open",
      use: { needs: "db", run: 'ls up.* >> saw; test "$PANEWARD_PORT_DB" = "$(cat port)" -a -e mended' },
      last: { after: "db", run: "cp stopped stopped-before" },
    },
  });
  const first = await project.run().done;
  expect(endingsOf(first.json)).toEqual({
    db: "succeeded",
    other: "succeeded",
    use: "exit_code",
    last: "succeeded",
  });
  expect([project.read("saw"), project.read("stopped-before")]).toEqual(["up.1\n", "1\n"]);

  project.write("mended", "");
  expect((await project.cli(["retry", "use"])).code).toBe(0);
  expect([project.read("saw"), project.read("stopped")]).toEqual(["up.1\nup.1\nup.2\n", "1\n2\n"]);
});

test.each([
  { service: { run: "exec sleep 1000", ready: { run: "false", timeout: "300ms" } }, code: "not_ready" },
  { service: { run: "true", ready: "sleep 1000" }, code: "service_died" },
])(
  "a service that fails as $code skips its dependants, and leaves nothing running",
  async ({ service, code }) => {
    const project = new Project({ tasks: { db: service, use: { needs: "db", run: "true" } } });
    const { json } = await project.run().done;
    expect(endingsOf(json)).toEqual({ db: code, use: "dependency_failed" });
    const spawned = [...project.events("worker.started"), ...project.events("step.spawned")];
    expect(spawned.filter(({ data }) => alive(data.pid))).toEqual([]);
  },
);

test("a service's death fails the task that uses it, and that task's retry starts both", async () => {
  const project = new Project({
    tasks: { db, use: { needs: "db", run: `echo $$ > user; ${gate("use")}`, retries: 2 } },
  });
  project.open("db");
  const run = project.run();
  const user = Number(await project.written("user"));
  await kill(Number(await project.written("up.1")));
  expect(endingsOf((await run.done).json)).toEqual({ db: "service_died", use: "service_lost" });
  expect(alive(user)).toBe(false);

  project.open("use");
  expect((await project.cli(["retry", "use"])).code).toBe(0);
});

test.each([
  { dead: ["runnerPid"], attempts: 1 },
  { dead: ["runnerPid", "keeperPid"], attempts: 2 },
])("after the death of $dead, resume has the service there", async ({ dead, attempts }) => {
  const project = new Project({
    tasks: {
      db,
      wait: gate("wait"),
      use: { needs: ["db", "wait"], run: `kill -0 "$(cat up.${attempts})"` },
    },
  });
  project.open("db");
  await project.run(["--detach"]).done;
  await project.event("service.ready");
  const status = await project.status();
  for (const name of dead) await kill(status[name]);
  project.open("wait");
  const { code, json } = await project.cli(["resume", "--json"]);
  expect([code, json.tasks[0].attempts.length]).toEqual([0, attempts]);
});

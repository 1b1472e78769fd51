import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CHECKOUT, copyBuild } from "../../scripts/scratch-package.mjs";
import { clusterOf } from "../../src/temporal/cluster.js";
import { localTeam } from "../../src/temporal/local-team.js";
import { fitted, PAYLOAD_BYTES, sizeOf } from "../../src/temporal/messages.js";
import { readOptions } from "../../src/temporal/options.js";
import { orderOf } from "../../src/temporal/order.js";
import { runJobs, Service } from "../jobs/support/service.js";
import { Project } from "../support/project.js";

/** The request that a provider gets for a task. */
async function requestFor(a, team = {}, project = new Project()) {
  const service = new Service();
  await (await runJobs(service.provider(), { a }, { team, project })).ended();
  return service.get("job-1").request;
}

test("without the SDK, a task and serve give the install command, and other tasks run", async () => {
  const elsewhere = { run: "true", job: { provider: "temporal", options: { taskQueue: "other" } } };
  const project = new Project({ tasks: { a: { run: "true", job: "temporal" }, elsewhere, b: "true" } });
  const to = copyBuild(join(project.root, "install"));
  mkdirSync(join(to, "node_modules"));
  for (const name of readdirSync(join(CHECKOUT, "node_modules")).filter((name) => name !== "@temporalio")) {
    symlinkSync(join(CHECKOUT, "node_modules", name), join(to, "node_modules", name));
  }
  const options = { cwd: project.dir, env: project.env, extendEnv: false, reject: false };
  const cli = (...args) =>
    execa(process.execPath, [join(to, "dist/paneward.cjs"), ...args, "--json"], options);

  const failed = {
    status: "failed",
    error: { remedy: "npm install @temporalio/client @temporalio/envconfig" },
  };
  expect(JSON.parse((await cli("run")).stdout).tasks).toMatchObject([
    failed,
    failed,
    { status: "succeeded" },
  ]);
  const serve = await cli("serve");
  expect(serve.exitCode).toBe(3);
  expect(JSON.parse(serve.stdout).error.remedy).toMatch(/^npm install .*@temporalio\/worker/);
});

test("Temporal's own variables give what the options leave out", () => {
  const env = {
    TEMPORAL_CONFIG_FILE: new Project().path("none.toml"),
    TEMPORAL_ADDRESS: "cloud.example:7233",
    TEMPORAL_NAMESPACE: "builds",
    TEMPORAL_API_KEY: "made-up",
  };
  expect(clusterOf(readOptions({}), env)).toMatchObject({
    namespace: "builds",
    connection: { address: "cloud.example:7233", apiKey: "made-up", tls: true },
  });
  const own = readOptions({ address: "own.example:1", namespace: "own" });
  expect(clusterOf(own, { ...env, TEMPORAL_TLS_SERVER_NAME: "name.example" })).toMatchObject({
    namespace: "own",
    connection: { address: "own.example:1", tls: { serverNameOverride: "name.example" } },
  });
});

test.each([
  { options: { taskqueue: "q" }, fault: /no option "taskqueue".*taskQueue/ },
  { options: { address: ["a"] }, fault: /address must be text/ },
  { options: { heartbeatTimeout: "1s" }, fault: /from 3s up/ },
])("the options $options are refused", ({ options, fault }) => {
  expect(() => readOptions(options)).toThrow(fault);
});

test("paths within the team's folder move to the serving machine's, and only named agents go along", async () => {
  const [here, there] = [new Project(), new Project()];
  for (const project of [here, there]) project.write("web/keep", "");
  const agents = { mine: { command: ["./bin/ask"] }, unused: { command: "true", env: { KEY: "hunter2" } } };
  const request = await requestFor(
    { agent: "mine", prompt: "x", cwd: "web", rerun: false },
    { agents },
    here,
  );
  const order = orderOf(request, 5000, null);
  expect(JSON.stringify(order)).not.toContain("hunter2");

  const team = localTeam(order, { cwd: there.dir, stateDir: there.path(".paneward"), env: there.env });
  expect(team.tasks).toMatchObject([
    { id: "a", cwd: there.path("web"), rerun: false, work: { tiers: ["mine"] } },
  ]);
  expect(team.agents.mine.command).toEqual([there.path("bin/ask")]);
});

test.each([
  { what: "a prompt with no agent", a: { prompt: "x" }, code: "bad_remote_task" },
  { what: "a command with a prompt", a: { prompt: "x", run: "true" }, code: "bad_remote_task" },
  { what: "a prompt of 2 MiB", a: { agent: "claude", prompt: "x".repeat(2 ** 21) }, code: "too_large" },
])("$what is refused before it is sent", async ({ a, code }) => {
  const request = await requestFor(a);
  expect(() => orderOf(request, 5000, null)).toThrow(expect.objectContaining({ code }));
});

test("a result that JSON swells past the limit is cut, and says where the rest is", () => {
  const ending = { home: { machine: "m1" }, state: "completed", log: { offset: 0, text: "" } };
  const plain = { ...ending, output: "x".repeat(2 ** 20) };
  expect(fitted(plain)).toEqual(plain);
  const cut = fitted({ ...ending, output: "\u0001".repeat(2 ** 20) });
  expect(sizeOf(cut)).toBeLessThanOrEqual(PAYLOAD_BYTES);
  expect(cut.output).toMatch(/^\u0001{1000}.*\n.*all of it is on m1/);
});

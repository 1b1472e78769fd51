import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { CLI, Project } from "../support/project.js";

const read = (name) => readFileSync(new URL(`../../docs/${name}`, import.meta.url), "utf8");
const [team, provider, suite] = [...read("jobs.md").matchAll(/^```\w+\n(.*?)^```$/gms)].map(
  ([, code]) => code,
);

/** A project with the manual's files, and the service that they speak to. */
async function hostedProject() {
  const jobs = [];
  const jobAt = (id) => jobs.find((job) => job.id === id);
  function answer(method, { pathname, searchParams }, body) {
    const [, , id, verb] = pathname.split("/");
    if (verb === "stop") return Object.assign(jobAt(id), { state: "stopped" });
    if (id) return jobAt(id);
    if (method === "GET") return jobs.filter(({ tag }) => tag === searchParams.get("tag"));
    const sent = JSON.parse(body);
    if (sent.parent && !jobAt(sent.parent)) return null;
    const state = sent.prompt.startsWith("Wait") ? "running" : "completed";
    jobs.push({
      ...sent,
      id: `j${jobs.length}`,
      state,
      answer: sent.prompt,
      page: "https://hosted.example/",
    });
    return jobs.at(-1);
  }
  const server = createServer(async (request, response) => {
    const reply = answer(request.method, new URL(request.url, "http://x"), await text(request));
    response.writeHead(reply ? 200 : 404).end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const project = new Project(team, { env: { HOSTED_URL: `http://127.0.0.1:${server.address().port}` } });
  project.write("hosted.mjs", provider);
  return { project, jobs };
}

test("the manual's provider is the one in docs/examples, and runs the manual's team", async () => {
  expect(provider).toBe(read("examples/hosted.mjs"));
  const { project, jobs } = await hostedProject();
  expect((await project.run().done).json.tasks.map(({ result }) => result)).toEqual([
    "Move the cart to the new schema.",
    "Say what you changed.",
  ]);
  expect(jobs).toMatchObject([{ repository: "shop" }, { parent: "j0" }]);
});

test("the manual's provider passes the manual's suite", async () => {
  const { project } = await hostedProject();
  project.write("suite.mjs", suite);
  mkdirSync(project.path("node_modules"));
  symlinkSync(dirname(dirname(CLI)), project.path("node_modules/paneward"));
  const options = { cwd: project.dir, env: project.env, extendEnv: false };
  const { stdout } = await execa(process.execPath, ["--test-reporter=tap", "suite.mjs"], options);
  expect(stdout).toMatch(/^# pass 7\n# fail 0$/m);
});

import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { panewardTool, say, shell, usageLimit, writeLine } from "../../support/agents/model-api.js";
import { prepareAgent, startAgent } from "../../support/agents/rig.js";

const example = (name) =>
  load(readFileSync(new URL(`../../../docs/examples/${name}.yaml`, import.meta.url), "utf8"));

const packageWith = (testScript) => ({
  "package.json": JSON.stringify({ name: "shop", scripts: { test: testScript } }),
  "package-lock.json": JSON.stringify({ name: "shop", lockfileVersion: 3, packages: { "": {} } }),
});

test("lead.yaml: the lead has the tools that its prompt names, and its children's work is tested", async () => {
  const team = example("lead");
  const steps = [
    ["note", { text: "Two parts." }],
    ["add", { id: "cart", agent: "claude", prompt: "Move the part cart." }],
    ["add", { id: "till", agent: "claude", prompt: "Move the part till." }],
    ["ask", { text: "Which level?" }],
    ["wait", { id: "cart" }],
    ["wait", { id: "till" }],
  ];
  const run = await startAgent("claude", {
    surface: "tmux",
    team,
    files: packageWith("cat cart.txt till.txt"),
    script(request) {
      const { texts, results } = request;
      const part = /Move the part (\w+)/.exec(texts.join("\n"))?.[1];
      if (part)
        return results.length > 0
          ? say(`Moved ${part}.`)
          : writeLine(request, `${run.dir}/${part}.txt`, part);
      if (request.text.includes("The tests pass.")) return say(results.slice(3).join("\n"));
      const step = steps[results.length];
      return step ? panewardTool(request, ...step) : say("All moved.");
    },
  });
  await run.cli("answer", (await run.event("question.asked")).data.id, "Use info.");

  expect((await run.succeeds("describe")).result).toMatch(/Use info\..*Moved cart\..*Moved till\./s);
  const named = [...team.tasks.lead.prompt.matchAll(/`(\w+)` tool/g)].map(([, name]) => name);
  expect(new Set(named)).toEqual(new Set(steps.map(([name]) => name)));
  expect((await run.succeeds("cart")).attempts).toMatchObject([{ surface: "tmux" }]);
  expect((await run.cli("logs", "test")).stdout).toMatch(/cart\s+till/);
  expect((await run.foreground.done).code).toBe(0);
});

test("parallel-agents.yaml: both tasks are tested and land, though one agent meets its limit", async () => {
  const build = (request, name) => {
    const folder = realpathSync(`${run.project.runDir()}/worktrees/${name}`);
    return request.results.length === 0
      ? writeLine(request, `${folder}/${name}.txt`, name)
      : say(`Built ${name}.`);
  };
  const run = await startAgent("claude", {
    surface: "tmux",
    team: example("parallel-agents"),
    files: packageWith("cat *.txt"),
    script: (request) => (request.text.includes("cursor paging") ? build(request, "paging") : usageLimit()),
    others: { codex: (request) => build(request, "flaky-tests") },
  });

  expect((await run.succeeds("flaky-tests")).attempts).toMatchObject([
    { agent: "claude" },
    { agent: "codex" },
  ]);
  expect([run.read("paging.txt"), run.read("flaky-tests.txt")]).toEqual(["paging\n", "flaky-tests\n"]);
  const summary = (await run.foreground.done).stderr;
  expect(summary).toMatch(/paging +succeeded.*landed on \w+ as/);
  expect(summary).toContain("2 succeeded; 400 tokens in, 28 out");
});

test("monorepo.yaml: unattended, checked packages land, and one that spends its budget does not", async () => {
  const PACKAGES = ["cart", "till", "endless"];
  function script(request) {
    const { text, results } = request;
    const name = /Move packages\/(\w+)/.exec(text)[1];
    const links = `${run.project.runDir()}/worktrees`;
    const folder = realpathSync(`${links}/${readdirSync(links).find((link) => link.includes(name))}`);
    const write = (file, line) => writeLine(request, `${folder}/packages/${name}/${file}`, line);
    if (name === "endless") return write(`${results.length}.log`, "new");
    if (name === "cart") return results.length === 0 ? write("cart.log", "new") : say("Moved.");
    const steps = [shell(request, "touch stray"), write("till.log", "old")];
    if (text.includes("A logger is old.")) steps.push(write("till.log", "new"));
    return steps[results.length] ?? say("Moved.");
  }
  const model = "claude-sonnet-4-5";
  const run = await prepareAgent("claude", {
    script,
    definition: { model },
    // Fifty cents a reply.
    team: { ...example("monorepo"), prices: { [model]: { input: 5000, output: 0 } } },
    files: {
      ...packageWith("! grep -r old packages || { echo A logger is old.; exit 1; }"),
      ...Object.fromEntries(PACKAGES.map((name) => [`packages/${name}/index.js`, ""])),
    },
  });
  const { code, json } = await run.project.run(["--unattended"]).done;

  const outcomes = json.tasks.map((task) => [task.id, task.error?.code ?? task.status, task.landed?.moved]);
  expect(outcomes).toEqual([
    ["port.packages-cart", "succeeded", true],
    ["port.packages-endless", "over_budget", undefined],
    ["port.packages-till", "succeeded", true],
    ["report", "succeeded", undefined],
  ]);
  expect([code, json.denials]).toEqual([2, 1]);
  const files = ["cart/cart.log", "till/till.log", "endless/0.log"];
  expect(files.map((file) => run.read(`packages/${file}`))).toEqual(["new\n", "new\n", null]);
  expect((await run.cli("logs", "report")).stdout).toContain("over_budget");
});

import { readFileSync, realpathSync } from "node:fs";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { panewardTool, say, usageLimit, writeLine } from "../../support/agents/model-api.js";
import { startAgent } from "../../support/agents/rig.js";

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

import { readFileSync, realpathSync } from "node:fs";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import {
  panewardTool,
  say,
  shell,
  UNSANDBOXED,
  usageLimit,
  writeLine,
} from "../../support/agents/model-api.js";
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

test("parallel-agents.yaml: each branch is committed, tested and reviewed, though one agent meets its limit", async () => {
  const build = (request, name) => {
    const folder = realpathSync(`${run.project.runDir()}/worktrees/${name}`);
    const commit = `git add . && git commit -qm ${name}`;
    const steps = [writeLine(request, `${folder}/work.txt`, name), shell(request, commit, UNSANDBOXED)];
    return steps[request.results.length] ?? say(`Built ${name}.`);
  };
  const review = (request) => {
    const branches = request.text.match(/(?<=on branch )[\w/-]+/g).slice(0, 2);
    const diffs = branches.map((branch) => `git diff HEAD...${branch}`).join("; ");
    return request.results.length === 0 ? shell(request, diffs) : say(request.results[0]);
  };
  const run = await startAgent("claude", {
    surface: "tmux",
    team: example("parallel-agents"),
    files: packageWith("cat work.txt"),
    script: (request) => (request.text.includes("cursor paging") ? build(request, "paging") : usageLimit()),
    others: {
      codex: (request) =>
        request.text.includes("Review the two") ? review(request) : build(request, "flaky-tests"),
    },
  });
  for (const name of ["paging", "flaky-tests"]) await run.cli("approve", await run.held(`-qm ${name}`));

  expect((await run.succeeds("review")).result).toMatch(/^\+paging.*^\+flaky-tests/ms);
  expect((await run.succeeds("flaky-tests")).attempts).toMatchObject([
    { agent: "claude" },
    { agent: "codex" },
  ]);
  expect(run.read("work.txt")).toBeNull();
  const summary = (await run.foreground.done).stderr;
  expect(summary).toContain("branch paneward/r1/paging: 1 commit, 1 file (+1 -0)");
  expect(summary).toContain("5 succeeded; 800 tokens in, 56 out");
});

import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { gate, kill, Project } from "../support/project.js";

const resultsOf = ({ tasks }) => Object.fromEntries(tasks.map(({ id, result }) => [id, result]));
const echo = { run: 'printf %s "$PANEWARD_ITEM"', result: "stdout" };

test("items come from an earlier task's files or result, and the group's name gives them all back", async () => {
  const project = new Project({
    agents: { parrot: { command: "cat" } },
    tasks: {
      make: "mkdir -p 'pkg/a b' 'pkg/$(touch c)'",
      found: { needs: "make", each: { glob: "pkg/*" }, ...echo },
      asked: { each: { from: "found" }, agent: "parrot", prompt: "Port {item}." },
      none: { needs: "make", each: { glob: "nothing/*" }, run: "false" },
      sum: { needs: ["found", "none"], run: 'cat "$PANEWARD_RESULTS/found.pkg-a-b"', result: "stdout" },
    },
  });
  const { code, json } = await project.run().done;
  expect(code).toBe(0);
  expect(resultsOf(json)).toMatchObject({
    "asked.pkg-a-b": "Port pkg/a b.",
    "asked.pkg-touch-c": "Port pkg/$(touch c).",
    sum: "pkg/a b",
  });
  expect(json.groups).toContainEqual({ id: "none", status: "succeeded", tasks: [] });
  expect((await project.cli(["status"])).stdout).toMatch(/none +succeeded +No items/);
  expect((await project.cli(["result", "found"])).stdout).toBe("pkg/$(touch c)\npkg/a b\n");
  expect((await project.cli(["logs", "found"])).stdout).toContain("\n[paneward: found.pkg-a-b]\npkg/a b");
});

test.each([
  { list: "echo a", code: "no_result" },
  { list: { run: "seq 10001", result: "stdout" }, code: "too_many_items" },
])("a group fails as $code, and starts nothing", async ({ list, code }) => {
  const project = new Project({ tasks: { list, g: { each: { from: "list" }, run: "touch ran" } } });
  const { json } = await project.run().done;
  expect(json.tasks.slice(1)).toMatchObject([{ id: "g", status: "failed", error: { code }, attempts: [] }]);
});

test("a resumed run has the items that it began with", async () => {
  const run = `${gate("go")}; echo "$PANEWARD_ITEM" >> seen`;
  const each = { glob: "pkg/*" };
  const project = new Project({
    concurrency: 1,
    tasks: { first: "true", late: { needs: "first", each, run }, early: { each, run } },
  });
  for (const name of ["a", "b"]) project.write(`pkg/${name}`, "");
  await project.run(["--detach"]).done;
  await project.event("group.expanded");
  await kill((await project.status()).runnerPid);
  rmSync(project.path("pkg/b"));
  project.write("pkg/c", "");
  project.open("go");
  expect((await project.cli(["resume"])).code).toBe(0);
  expect(project.read("seen").split("\n").sort().join(" ")).toBe(" pkg/a pkg/a pkg/b pkg/b");
});

test("a command and an agent that come after a failure are told of it", async () => {
  const after = ["g", "ship"];
  const project = new Project({
    agents: { parrot: { command: "cat" } },
    tasks: {
      g: { each: [0, 3], run: "echo said {item}; exit {item}" },
      ship: { needs: "g", run: "true" },
      tidy: { after, run: 'echo "$PANEWARD_OUTCOME" > worst; cp "$PANEWARD_OUTCOMES" outcomes' },
      report: { after, agent: "parrot", prompt: "Report." },
    },
  });
  const { code, json } = await project.run().done;
  expect([code, project.read("worst")]).toEqual([1, "failed\n"]);
  expect(JSON.parse(project.read("outcomes"))).toMatchObject([
    { id: "g.0", status: "succeeded", exitCode: 0, error: null, group: "g", item: "0" },
    { id: "g.3", status: "failed", exitCode: 3, error: { code: "exit_code" } },
    { id: "ship", status: "skipped", exitCode: null },
  ]);
  expect(resultsOf(json).report).toMatch(/g\.3: failed\. Exited with code 3\.\nship: skipped.*said 3/s);
});

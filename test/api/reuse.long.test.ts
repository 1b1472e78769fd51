import { expect, test } from "vitest";
import { Project } from "../support/project.js";
import { repository } from "../support/repository.js";

const NOTE = 'echo "$PANEWARD_TASK_ID" >> "$HOME/ran"';
const noted = (keys = {}, more = "true") => ({ run: `${NOTE}; ${more}`, ...keys });

/** Saves the team and runs it, and gives the tasks that really ran. */
async function runWith(project, tasks, args, code = 0) {
  project.write("team.yaml", JSON.stringify({ tasks }));
  project.write("../home/ran", "");
  const done = await project.cli(["run", "--json", ...args]);
  expect(done.code, done.stderr).toBe(code);
  return { ...done, status: done.json, ran: project.read("../home/ran").split("\n").sort().join(" ").trim() };
}

test("after a typo, retry names --reuse, and that runs only what has changed and what comes of it", async () => {
  const project = new Project();
  const tasks = {
    list: noted({ result: "stdout" }, "echo x; echo y"),
    found: noted({ each: { from: "list" } }),
    fixed: noted({ each: ["a"] }),
    db: noted({ ready: 'grep -qx db "$HOME/ran"' }, "exec sleep 1000"),
    use: noted({ needs: ["db", "found", "fixed"] }),
    last: noted({ needs: ["list", "use"] }, "ehco"),
    tidy: noted({ after: "last" }),
  };
  await runWith(project, tasks, ["--run-id", "r1"], 1);
  expect((await project.cli(["retry", "last"])).stderr).not.toContain("--reuse");

  tasks.last = noted({ needs: ["list", "use"], result: "stdout" }, 'cat "$PANEWARD_RESULTS/list"');
  tasks.use.timeout = "1h";
  project.write("team.yaml", JSON.stringify({ tasks }));
  const retried = await project.cli(["retry", "last"]);
  expect(retried.code).toBe(1);
  expect(retried.stderr).toMatch(/team\.yaml has changed.*\n.*paneward run team\.yaml --reuse r1/);

  await project.cli(["exec", "true"]);
  const second = await runWith(project, tasks, ["--reuse", "--run-id", "r2"]);
  expect(second.ran).toBe("last tidy");
  expect(second.status.tasks.find(({ id }) => id === "last").result).toBe("x\ny");
  expect((await project.cli(["logs", "list"])).stdout).toBe("x\ny\n");

  tasks.fixed.each.push("b");
  const third = await runWith(project, tasks, ["--reuse", "team.yaml"]);
  expect(third.ran).toBe("db fixed.b last tidy use");
  expect(third.status.tasks[0]).toMatchObject({ id: "list", reusedFrom: "r1" });

  tasks.list.env = { OTHER: "1" };
  expect((await runWith(project, tasks, ["--reuse", "r2"])).ran).toContain("found.x found.y last list");
});

test("a reused task hands on its worktree, unless that has been dropped", async () => {
  const { project } = repository();
  const tasks = {
    make: noted({ worktree: true }, "echo work > made"),
    look: noted({ worktree: { from: "make" } }, "cat mdae"),
  };
  await runWith(project, tasks, [], 1);
  tasks.look = noted({ worktree: { from: "make" } }, "cat made");
  expect((await runWith(project, tasks, ["--reuse"])).ran).toBe("look");
  expect((await project.cli(["diff", "make"])).stdout).toContain("+work");
  expect((await project.cli(["drop", "make", "--force"])).code).toBe(0);
  expect((await runWith(project, tasks, ["--reuse"])).ran).toBe("look make");
});

test("a changed prompt file counts as a change, and an unknown run is refused before anything starts", async () => {
  const project = new Project({
    agents: { parrot: { command: "cat" } },
    tasks: { ask: { agent: "parrot", promptFile: "prompt.md" } },
  });
  project.write("prompt.md", "One.");
  expect((await project.cli(["run", "--reuse", "nope", "--json"])).json.error.code).toBe("unknown_run");
  expect((await project.cli(["run", "--reuse"])).stderr).toContain("no unchanged success");
  project.write("prompt.md", "Two.");
  expect((await project.cli(["retry", "ask"])).stderr).toContain("A prompt file of team.yaml has changed");
  expect((await project.cli(["run", "--reuse", "--json"])).json.tasks[0].result).toBe("Two.");
});

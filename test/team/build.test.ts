import { expect, test } from "vitest";
import { buildTask, buildTeam } from "../../src/team/build.js";
import { folderWith, optionsIn, refusalOf } from "./support.js";

/** Adds to a team that has been through JSON, as a run's has. */
function adderTo(input) {
  const options = optionsIn(folderWith({ "sub/": "", "p.md": "Go" }));
  const team = JSON.parse(JSON.stringify(buildTeam(input, options)));
  const ids = new Set(team.tasks.map((task) => task.id));
  const specOf = (id) => team.tasks.find((task) => task.id === id);
  const run = {
    env: options.env,
    hasTask: (id) => ids.has(id),
    taskIds: () => ids,
    specOf,
    jobProviders: ["mine"],
  };
  return { team, add: (id, task) => buildTask(team, id, task, run) };
}

test("an object's problems name the key, as it has no lines", () => {
  const error = refusalOf(() =>
    buildTeam({ tasks: { a: { run: "x", retries: -1 } } }, optionsIn(folderWith())),
  );
  expect(error.message).toBe('tasks.a.retries must be a whole number from 0 up, but it is "-1".');
  expect(error.problems).toMatchObject([{ file: null, line: null }]);
});

test("a team may be empty only where that is allowed", () => {
  const options = optionsIn(folderWith());
  expect(buildTeam({ name: undefined }, { ...options, allowEmpty: true }).tasks).toEqual([]);
  expect(refusalOf(() => buildTeam({}, options)).message).toContain("no tasks");
});

test("providers that were passed to the library are known", () => {
  const team = buildTeam(
    { tasks: { a: { job: "mine" } } },
    { ...optionsIn(folderWith()), jobProviders: ["mine"] },
  );
  expect(team.tasks[0].work.provider).toBe("mine");
});

test("what JSON cannot store is refused", () => {
  const options = optionsIn(folderWith());
  const circle = { tasks: {} };
  circle.tasks.a = circle;
  expect(refusalOf(() => buildTeam(circle, options)).message).toContain("holds itself");
  expect(refusalOf(() => buildTeam({ tasks: { a: () => 1 } }, options)).message).toContain("Function");
});

test.each([["make"], [{}], [{ job: "temporal" }], [{ followUp: "base", prompt: "More" }]])(
  "%j is the same task whether it is added or was there from the start",
  (task) => {
    const { team, add } = adderTo({
      env: { A: 1 },
      onSurfaceLoss: "continue",
      defaults: {
        agent: "pi",
        promptFile: "p.md",
        args: ["a b"],
        cwd: "sub",
        timeout: "1.5s",
        needs: "base",
        worktree: { from: "base" },
        approvalMode: "auto",
      },
      tasks: { base: {}, twin: task },
    });
    expect(add("added", task)).toEqual({ ...team.tasks[1], id: "added" });
  },
);

test.each([
  ["build", "x", /already a task/],
  ["BUILD", "x", /only by case/],
  ["cafe\u0301", "x", /accent/],
  ["../up", "x", /path/],
  ["new", { run: "x", needs: "biuld" }, /Did you mean "build"/],
  ["new", { run: "x", needs: "new" }, /not a task/],
  ["new", { run: "x", cwd: "gone" }, /does not exist/],
  ["new", { agent: "nobody", prompt: "Go" }, /not an agent/],
  ["new", undefined, /nothing to do/],
])("adding %j as %j is refused: %s", (id, task, problem) => {
  const { add } = adderTo({ tasks: { build: "make", café: "x" } });
  expect(refusalOf(() => add(id, task)).message).toMatch(problem);
});

import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { toArgv } from "../../src/core/team.js";
import { buildTeam } from "../../src/team/build.js";
import { selectTasks } from "../../src/team/select.js";
import { Project } from "../support/project.js";

const build = (tasks, more = {}, cwd = "/") => buildTeam({ tasks, ...more }, { cwd, env: {} });
const membersOf = (team) => team.tasks.filter(({ member }) => member);

test("every item gets an id of its own that can name a folder, and a repeated item counts once", () => {
  const each = ["packages/a", "src/a.ts", "a b", "a-b", "A-B", "../..", "é".repeat(200), "packages/a", 7];
  expect(membersOf(build({ g: { each, run: "x" } })).map(({ id }) => id)).toEqual([
    "g.packages-a",
    "g.src-a.ts",
    "g.a-b",
    expect.stringMatching(/^g\.a-b-\w{6}$/),
    expect.stringMatching(/^g\.A-B-\w{6}$/),
    expect.stringMatching(/^g\.\w{6}$/),
    expect.stringMatching(/^g\.é{55}-\w{6}$/),
    "g.7",
  ]);
});

test.each(
  [
    'printf %s "$PANEWARD_ITEM"',
    "printf %s {item}",
    'printf %s "{item}"',
    "printf %s '{item}'",
    'printf %s "$(printf %s {item})"',
    ["printf", "%s", "{item}"],
    ["sh", "-ec", "printf %s {item}"],
  ].map((run) => ({ run })),
)("an item stays text in $run", ({ run }) => {
  const item = `pkg/$(echo run) a  'b' "c" \`echo run\` $& * {item}`;
  const [{ work, env }] = membersOf(build({ g: { each: [item], run } }));
  const [program, ...args] = toArgv(work.run);
  expect(execFileSync(program, args, { env: { PATH: process.env.PATH, ...env }, encoding: "utf8" })).toBe(
    item,
  );
});

test("a glob gives files, folders and links from the team's folder, and leaves out what it should", () => {
  const project = new Project();
  for (const name of ["b/x", "a/x", "old/x", "file", ".hidden", "node_modules/x"])
    project.write(`p/${name}`, "");
  symlinkSync("a", project.path("p/link"));
  symlinkSync("file", project.path("p/to-file"));
  const itemsOf = (glob) =>
    membersOf(build({ g: { each: { glob }, run: "x" } }, {}, project.dir)).map(({ member }) => member.item);
  expect(itemsOf("p/*")).toEqual(["p/a", "p/b", "p/file", "p/link", "p/old", "p/to-file"]);
  expect(itemsOf(["./p/*/", "!p/old"])).toEqual(["p/a", "p/b", "p/link"]);
  expect(itemsOf("p/node_modules/*")).toEqual(["p/node_modules/x"]);
  expect(itemsOf("q/*")).toEqual([]);
});

test("groups pair up by item, and --only takes one item with what it needs", () => {
  const team = build(
    {
      port: { each: ["a", "b"], prompt: "Port {item}.", worktree: { branch: "port/{item}" } },
      more: { each: ["b", "a"], followUp: "port", prompt: "More." },
      look: { each: ["a", "b"], worktree: { from: "port" }, needs: "port", run: "x" },
      one: { needs: "port.b", after: "look", run: "x" },
    },
    { defaults: { agent: "claude" } },
  );
  const spec = (id) => team.tasks.find((task) => task.id === id);
  expect(spec("port.a")).toMatchObject({ work: { prompt: "Port a." }, worktree: { branch: "port/a" } });
  expect(spec("more.a")).toMatchObject({ needs: ["port.a"], followUp: { taskId: "port.a" } });
  expect(spec("look.b")).toMatchObject({ needs: ["port.b"], worktree: { from: "port.b" } });
  expect(selectTasks(team, ["look.a", "one"]).tasks.map(({ id, after }) => [id, after])).toEqual([
    ["port.a", undefined],
    ["port.b", undefined],
    ["look.a", undefined],
    ["one", ["look.a"]],
  ]);
});

test("defaults that are about work which ends pass a service by", () => {
  const { tasks } = build({ db: { run: "d", ready: "r" } }, { defaults: { timeout: "1m", check: "c" } });
  expect(tasks[0]).toMatchObject({ timeoutMs: null, ready: { run: "r", timeoutMs: 60_000 } });
  expect(tasks[0].check).toBeUndefined();
});

const group = { each: ["a"], run: "x", worktree: true };
const db = { run: "d", ready: "r" };

test.each(
  [
    [{ g: { each: "packages/*", run: "x" } }, "must be a list, {glob: PATTERN} or {from: TASK}"],
    [{ g: { each: { glob: "*", from: "g" }, run: "x" } }, "must be a list"],
    [{ g: { each: { from: "lst" }, run: "x" }, list: "x" }, 'Did you mean "list"?'],
    [
      { g: { each: Array.from({ length: 10_001 }, (_, n) => n), run: "x" } },
      "g has 10001 items, and a group may have 10000",
    ],
    [{ g: { each: ["x".repeat(2000)], run: "x" } }, "is over 1 KiB"],
    [{ g: { ...group, worktree: { branch: "one" } } }, "names one branch for all tasks"],
    [{ g: { ...group, cwd: "nowhere/{item}" } }, "/nowhere/a, which does not exist"],
    [{ g: group, h: { run: "x", worktree: { from: "g" } } }, "which is a group of tasks"],
    [{ g: group, h: { each: ["b"], run: "x", worktree: { from: "g" } } }, 'g has no item "b"'],
    [{ g: group, h: { run: "x", needs: "g.b" } }, 'no task of the group "g"'],
    [
      { l: "x", g: { each: { from: "l" }, run: "x" }, h: { run: "x", needs: "g.b" } },
      "not known before the run",
    ],
    [{ a: "x", b: { run: "x", needs: "a", after: "a" } }, "which this task also needs"],
    [{ a: { run: "x", after: "b" }, b: { run: "x", needs: "a" } }, "cycle"],
    [{ db, tidy: { run: "x", after: "db" }, t: { run: "x", needs: ["db", "tidy"] } }, "cycle"],
    [{ db: { ...db, check: "c" } }, "tasks.db.check is not for a service"],
    [{ db: { ...db, each: ["a"] } }, "tasks.db.each is not for a service"],
    [{ db: { ready: "r", agent: "claude", prompt: "p" } }, "only for a command"],
    [{ db: { run: "d", ready: { timeout: "1s" } } }, "names no command"],
  ].map(([tasks, words]) => ({ tasks, words })),
)("a team is refused with: $words", ({ tasks, words }) => {
  expect(() => build(tasks)).toThrow(words);
});

test.each(["each", "after", "ready"])("%s cannot be a default", (key) => {
  expect(() => build({ a: "x" }, { defaults: { [key]: ["a"] } })).toThrow(`Unknown key "${key}" in defaults`);
});

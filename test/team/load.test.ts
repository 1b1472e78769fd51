import { join } from "node:path";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/core/limits.js";
import { loadAgents, loadTeamFile } from "../../src/team/load.js";
import { folderWith, lines, load, optionsIn, problemsOf, refusalOf } from "./support.js";

test("a one-line team gets every default", () => {
  const team = load("tasks: {build: make}");
  expect(team).toEqual({
    name: null,
    baseDir: expect.stringContaining("paneward-team-"),
    concurrency: 4,
    surface: "auto",
    maxPanes: 6,
    classifyWindowMs: 2000,
    lockoutAfter: 1,
    layout: "tiled",
    keepFailedPanes: false,
    notify: null,
    agents: Object.fromEntries(
      ["claude", "codex", "pi", "gemini", "opencode", "qwen"].map((name) => [name, expect.anything()]),
    ),
    recovery: {
      maxAttempts: 2,
      backoffMs: [30_000, 120_000],
      cohortSize: 3,
      cohortWindowMs: 120_000,
      cooldownMs: 300_000,
      maxWaitMs: 21_600_000,
    },
    approvals: { mode: null, expireAfterMs: 604_800_000 },
    jobProviders: {},
    taskDefaults: {},
    tasks: [
      {
        id: "build",
        work: { kind: "command", run: "make" },
        needs: [],
        followUp: null,
        cwd: team.baseDir,
        env: {},
        timeoutMs: null,
        retries: 0,
        visible: true,
        tty: false,
        keepChildren: false,
        rerun: true,
        onSurfaceLoss: "requeue",
        approvalMode: null,
        worktree: null,
      },
    ],
  });
});

test("every setting reaches the team", () => {
  const team = load(`
    $schema: team.schema.json
    name: 2026
    concurrency: 9
    surface: herdr
    maxPanes: 0
    classifyWindow: 500ms
    lockoutAfter: 3
    onSurfaceLoss: continue
    layout: windows
    keepFailedPanes: true
    notify: [./tell, me]
    recovery: {maxAttempts: 0, backoff: 1s, cohortSize: 5, cohortWindow: 2s, cooldown: 3s, maxWait: 4}
    approvals: {mode: acceptEdits, expireAfter: 1h}
    tasks:
      a: {run: x, retries: 2, visible: no, keepChildren: on, rerun: false, approvalMode: auto}
  `);
  expect(team).toMatchObject({
    name: "2026",
    concurrency: 9,
    surface: "herdr",
    maxPanes: 0,
    classifyWindowMs: 500,
    lockoutAfter: 3,
    layout: "windows",
    keepFailedPanes: true,
    notify: [join(team.baseDir, "tell"), "me"],
    recovery: {
      maxAttempts: 0,
      backoffMs: [1000],
      cohortSize: 5,
      cohortWindowMs: 2000,
      cooldownMs: 3000,
      maxWaitMs: 4000,
    },
    approvals: { mode: "accept-edits", expireAfterMs: 3_600_000 },
    tasks: [
      {
        retries: 2,
        visible: false,
        keepChildren: true,
        rerun: false,
        approvalMode: "auto",
        onSurfaceLoss: "continue",
      },
    ],
  });
});

test("paths start from the file's folder, or from home", () => {
  const cwd = folderWith({
    "ci/team.yaml": `tasks:
      here: x
      up: {run: x, cwd: ..}
      home: {run: [~/bin/x, ~], cwd: ~, env: {DIR: ~/x, NONE: }}
      accent: {agent: pi, promptFile: ~/tâche.md, cwd: sub\\café}`,
    "ci/sub/cafe\u0301/": "",
    "home/tâche.md": "\ufeffFix it.\r\n",
  });
  const [here, up, home, accent] = loadTeamFile("ci", optionsIn(cwd)).tasks;
  expect([here.cwd, up.cwd, home.cwd]).toEqual([join(cwd, "ci"), cwd, join(cwd, "home")]);
  expect(home.work.run).toEqual([join(cwd, "home/bin/x"), "~"]);
  expect(home.env).toEqual({ DIR: join(cwd, "home/x"), NONE: "" });
  expect(accent.cwd.normalize()).toBe(join(cwd, "ci/sub/café"));
  expect(accent.work.prompt).toBe("Fix it.\n");
});

test("the default file is found in any case", () => {
  const options = optionsIn(folderWith({ "Team.YAML": "name: ''\ntasks: {a: x}" }));
  expect(loadTeamFile(undefined, options)).toMatchObject({ name: null, tasks: [{ id: "a" }] });
});

test("a missing file is refused with its likely name, or the way to write one", () => {
  const options = optionsIn(folderWith({ "build.yaml": "" }));
  expect(refusalOf(() => loadTeamFile("build.yml", options)).message).toContain('Did you mean "build.yaml"?');
  expect(refusalOf(() => loadTeamFile(undefined, options))).toMatchObject({
    code: "team_file_missing",
    kind: "usage",
    remedy: expect.stringContaining("paneward init"),
  });
});

test("a team file further up is pointed to, and not run", () => {
  const options = optionsIn(join(folderWith({ "team.yml": "tasks: {a: x}", "src/deep/": "" }), "src/deep"));
  expect(refusalOf(() => loadTeamFile(undefined, options)).remedy).toContain("../../team.yml");
});

test("a file with no tasks supplies agents, but cannot be run", () => {
  const options = optionsIn(folderWith({ "team.yaml": "agents: {mine: cat}" }));
  expect(loadAgents("team.yaml", options).agents.mine.command).toBe("cat");
  expect(refusalOf(() => loadTeamFile("team.yaml", options)).message).toContain("no tasks");
});

test("every problem is told at once, in the file's order, with its line and fix", () => {
  const error = refusalOf(() =>
    load(
      "tasks:\n  build: make\n  test:\n    run: x\n    needs:\n      - build\n      - biuld\nconcurency: 2",
    ),
  );
  expect(error.message.split("\n")).toEqual([
    'team.yaml:7: tasks.test.needs names "biuld", which is not a task. Did you mean "build"?',
    "  Fix: Correct the name, or add that task.",
    'team.yaml:8: Unknown key "concurency" at the top level. Did you mean "concurrency"?',
    "  Fix: Write concurrency.",
  ]);
  expect(error.toJSON()).toMatchObject({
    code: "invalid_team",
    remedy: "paneward validate team.yaml",
    problems: [{ file: "team.yaml", line: 7 }, { line: 8 }],
  });
});

test.each([
  ["", /no tasks/],
  ["- a", /top level must be a mapping/],
  ["tasks: [a]", /tasks must be a mapping.*no dash/],
  ['tasks: {a: x}\nname: "\\e[1m"', /name holds a control character/],
  ["build: make", /If it is a task, indent it under "tasks:"/],
  ["tasks: {a: x}\nsurface: tmxu", /^2: .*Did you mean "tmux"/],
  ["jobs: {a: x}", /Did you mean "tasks"/],
  ["tasks: {a: x}\ntimeout: 1m", /^2: .*under a task, or under defaults/],
  ["tasks: {a: {comand: x}}", /Did you mean "run"/],
  ["tasks: {a: {run: x, depends_on: b}}", /Did you mean "needs"/],
  ["tasks: {a: {run: x, constructor: b}}", /Unknown key "constructor"/],
  ["tasks: {a: x}\nmaxPanes: 1\nmax-panes: 2", /^3: maxPanes is set twice/],
  ["tasks: {a: x}\nconcurrency: 0", /whole number from 1/],
  ["tasks: {a: x}\nconcurrency: 1.000", /whole number/],
  ["tasks: {a: x}\napprovals: {mode: yolo}", /manual, accept-edits or auto/],
  ["tasks: {a: x}\njobProviders: {p: ./p.mjs}", /p\.mjs, which is not a file/],
  ["tasks: {a: {run: x, tty: maybe}}", /true or false/],
  ["tasks: {a: {run: x, timeout: 1h30}}", /must be a duration/],
  ["tasks: {a: {run: x, timeout: 0}}", /no time or no limit/],
  ["tasks: {a: {run: x, cwd: gone}}", /does not exist.*mkdir -p/],
  ["tasks: {a: {run: x, cwd: team.yaml}}", /is a file/],
  ["defaults: {cwd: gone}\ntasks: {a: x, b: y}", /^1: defaults.cwd/],
  ["tasks: {a: {run: []}}", /empty list/],
  ['tasks: {a: " "}', /run is empty/],
  ['tasks: {a: "x\\0"}', /NUL/],
  ['tasks: {a: [x, "\\0"]}', /NUL/],
  ['tasks: {a: x}\nenv: {A: "\\0"}', /NUL/],
  ["tasks: {a: x}\nenv: {A=1: }", /not a variable's name/],
  ["tasks: {a: x}\nenv: {A: [1]}", /env.A must be text/],
  ["tasks: {a: {run: x, env: {PANEWARD_TOKEN: x}}}", /set by paneward/],
  ["tasks:\n  a: x\n  b: y\n  c:\n    run: z\n    needs: a, b", /^6: .*Write a list: \[a, b\]/],
  ["tasks: {a: {run: x, needs: a}}", /cycle.*a → a/],
  [
    "tasks:\n  z: {run: x, needs: a}\n  a: {run: x, needs: b}\n  b: {run: x, needs: a}",
    /^3: .*: a → b → a\./,
  ],
  ["tasks: {a/b: x}", /looks like a path/],
  ["tasks: {..: x}", /looks like a path/],
  ["tasks: {'': x}", /empty task id/],
  ["tasks: {-f: x}", /option/],
  ["tasks: {'a ': x}", /ends with a space/],
  ['tasks: {"a\\e\\x9b": x}', /"a\\u001b\\u009b".*control character/],
  [`tasks: {${"é".repeat(61)}: x}`, /limit of 120 bytes/],
  ["tasks:\n  Build: x\n  build: y", /^3: .*only by case/],
  ["tasks:\n  café: x\n  cafe\u0301: y", /^3: .*how an accent is encoded/],
])("%j has one problem: %s", (yaml, problem) => {
  expect(problemsOf(yaml)).toEqual([expect.stringMatching(problem)]);
});

test("odd ids stay text, and can be needed", () => {
  const ids = ["__proto__", "constructor", "a b;c", `it's "x"`, "#(id)", "$(id)", "café", "null"];
  const { tasks } = load(
    `tasks:\n${lines(ids.length, (index) => `  ${JSON.stringify(ids[index])}: x`)}` +
      `  last: {run: x, needs: ${JSON.stringify(ids).normalize("NFD")}}`,
  );
  expect(tasks.map((task) => task.id)).toEqual([...ids, "last"]);
  expect(tasks.at(-1).needs).toEqual(ids);
});

test("a flood of problems is kept whole, and listed in part", () => {
  const error = refusalOf(() =>
    load(`tasks:\n${lines(5000, (index) => `  t${index}: {run: x, needs: u${index}}`)}`),
  );
  expect(error.problems).toHaveLength(5000);
  expect(error.message).toMatch(/… and 4900 more problems\.$/);
});

test.each([
  ["tasks", () => `tasks:\n${lines(LIMITS.tasks + 1, (index) => `  t${index}: x`)}`, "50,000 tasks"],
  ["bytes", () => "#".repeat(LIMITS.teamFileBytes + 1), "16 MiB"],
  ["a prompt", () => `tasks: {a: {agent: pi, prompt: ${"x".repeat(LIMITS.promptBytes + 1)}}}`, "4 MiB"],
  ["a command", () => `tasks: {a: ${"x".repeat(128 * 1024)}}`, "128 KiB"],
  ["nesting", () => "[".repeat(100_000), "64 levels"],
  [
    "aliases",
    () => `a0: &a0 x\n${lines(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`)}`,
    "64 MiB",
  ],
  [
    "shared prompts",
    () =>
      `defaults: {agent: pi, prompt: ${"x".repeat(1e6)}}\ntasks:\n${lines(300, (index) => `  t${index}:`)}`,
    "256 MiB",
  ],
])("past the limit on %s, the refusal names it", (_what, yaml, limit) => {
  expect(problemsOf(yaml())).toEqual([expect.stringContaining(limit)]);
});

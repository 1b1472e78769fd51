import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import ts from "typescript";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CHECKOUT, copyBuild, pack, unpackInto } from "../../scripts/scratch-package.mjs";
import { lacks } from "../support/programs.js";
import { gate, kill, Project } from "../support/project.js";
import { Tmux } from "../support/tmux.js";
import { runModule } from "./support.js";

const read = (path) => readFileSync(join(CHECKOUT, path), "utf8");
const programsIn = (page) => [...read(page).matchAll(/^```js\n(.*?)^```/gms)].map(([, source]) => source);
const programs = programsIn("docs/library.md");
const [onTheFly, teamRunner] = programs;
const scratch = mkdtempSync(join(tmpdir(), "pw-pack-"));

beforeAll(() => {
  // Packed from a copy without scripts: `prepare` would rebuild dist/ under the other tests.
  const { scripts: _, ...manifest } = JSON.parse(read("package.json"));
  const copy = copyBuild(join(scratch, "copy"));
  cpSync(join(CHECKOUT, "docs"), join(copy, "docs"), { recursive: true });
  writeFileSync(join(copy, "package.json"), JSON.stringify(manifest));
  // The example surface in fixtures/ opens its terminals with node-pty.
  unpackInto(scratch, pack(copy, scratch), ["node-pty"]);
});
afterAll(() => rmSync(scratch, { recursive: true }));

function consumer(options) {
  const project = new Project(null, options);
  symlinkSync(join(scratch, "node_modules"), project.path("node_modules"));
  return project;
}

test("the package exports these values, and no inner file", async () => {
  const source = `const keys = async (name) => Object.keys(await import(name));
    const inner = await keys("paneward/dist/index.js").catch((error) => error.code);
    console.log(JSON.stringify([await keys("paneward"), await keys("paneward/testing"), inner]));`;
  expect(JSON.parse((await runModule(consumer(), "main.mjs", source).done).stdout)).toEqual([
    ["PanewardError", "createSurfaceController", "listRuns", "openRun", "probeCompletion", "startRun"],
    ["jobContract", "surfaceContract"],
    "ERR_PACKAGE_PATH_NOT_EXPORTED",
  ]);
});

test.each(["index", "testing/index"])("src/%s.ts exports the names on record", async (entry) => {
  const file = join(CHECKOUT, "src", `${entry}.ts`);
  // Classic resolution reads no package's declarations, which would take most of the time.
  const moduleResolution = ts.ModuleResolutionKind.Classic;
  const program = ts.createProgram([file], { moduleResolution, noLib: true, types: [] });
  const checker = program.getTypeChecker();
  const names = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
  const { [entry]: recorded } = JSON.parse(read("fixtures/exports.json"));
  expect(names.map(({ name }) => name).sort()).toEqual(recorded);
});

describe("the programs in docs/library.md", () => {
  test("are the ones in docs/examples", () => {
    expect(programs).toEqual(
      ["tasks-on-the-fly", "team-runner"].map((name) => read(`docs/examples/${name}.mjs`)),
    );
  });

  test("add a task for each file that the first task finds", async () => {
    const project = consumer();
    const logs = ["a.log", "b c.log"];
    for (const name of logs) project.write(name, "text");
    const { code, stdout } = await runModule(project, "main.mjs", onTheFly).done;
    expect(stdout).toMatch(/^find is done\n(gzip .* is done\n){2}The run has succeeded.\n$/);
    expect([code, ...logs.map((name) => existsSync(project.path(`${name}.gz`)))]).toEqual([0, true, true]);
  });

  test.skipIf(lacks("tmux"))("run a team through a crash and a closed pane", async () => {
    const tmux = new Tmux();
    const project = consumer({ env: { ...tmux.env, npm_config_update_notifier: "false" } });
    const step = (name) => `echo $PANEWARD_SURFACE $PANEWARD_RUN_ID >> ${name}.ran; ${gate(name)}`;
    const names = ["build", "lint", "test"];
    project.write(
      "package.json",
      JSON.stringify({ scripts: Object.fromEntries(names.map((name) => [name, step(name)])) }),
    );

    const crashing = runModule(project, "main.mjs", teamRunner);
    const [, runId] = (await project.written("build.ran")).split(" ");
    await project.written("lint.ran");
    await kill(crashing.child.pid);
    const restarted = runModule(project, "main.mjs");
    await project.event("runner.started", {}, { runId, nth: 2 });
    tmux.call("kill-pane", "-t", project.events("surface.spawned", { taskId: "lint" }, runId)[0].data.paneId);
    await project.event("task.needs_attention", {}, { runId });
    for (const name of names) project.open(name);

    expect(await restarted.done).toEqual({
      code: 0,
      stdout:
        "build: succeeded (tmux)\nlint: lost (tmux)\nlint: succeeded (headless)\ntest: succeeded (headless)\n",
      stderr: "",
    });
    expect(names.map((name) => project.read(`${name}.ran`).match(/^\w+/gm))).toEqual([
      ["tmux"],
      ["tmux", "headless"],
      ["headless"],
    ]);
  });
});

describe("the program in docs/providers.md", () => {
  async function checkProvider(source) {
    const project = consumer();
    project.write("package.json", '{"type": "module"}');
    project.write("my-surface.js", source);
    project.env.NODE_OPTIONS = "--test-reporter=tap";
    const { code, stdout } = await runModule(project, "main.js", programsIn("docs/providers.md")[0]).done;
    const cases = (verdict) => stdout.match(new RegExp(`(?<=^${verdict} \\d+ - ).*`, "gm")) ?? [];
    return { code, passed: cases("ok").length, failed: cases("not ok") };
  }

  test("passes a provider that keeps the contract", async () => {
    expect(await checkProvider(read("fixtures/my-surface.js"))).toEqual({ code: 0, passed: 8, failed: [] });
  });

  test("fails one that takes a dead server for a closed pane", async () => {
    const broken = read("fixtures/my-surface.js").replace('"mux-dead"', '"pane-closed"');
    expect(await checkProvider(broken)).toEqual({
      code: 1,
      passed: 7,
      failed: ["says mux-dead when the server is killed"],
    });
  });
});

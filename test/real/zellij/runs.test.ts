import { expect, test } from "vitest";
import { quoteCommand } from "../../../src/core/quote.js";
import { attemptsOf, CLI, gate, Project } from "../../support/project.js";
import { until } from "../../support/until.js";
import { CURRENT, OLD, pathWith, Zellij } from "../../support/zellij.js";

test("a run gets a tab of its own and takes no focus, until Enter in the dashboard", async () => {
  const project = new Project({
    tasks: { a: 'echo what is your name; read name; echo "$name $(stty size) [$ZELLIJ]" > answer' },
  });
  project.write(
    "go",
    `cd ${project.dir}; ${quoteCommand([process.execPath, CLI, "run", "--run-id", "r1"])}; echo $? > code`,
  );
  const zellij = await Zellij.started();
  await zellij.type(`sh ${project.path("go")}`);
  zellij.keys("Enter");
  await zellij.shows(/zellij 1 /);
  expect((await zellij.panes()).map((row) => row.tab_name)).toEqual(["Tab #1", "paneward-r1"]);
  expect(await zellij.focusedPane()).toBe(zellij.userPane);

  zellij.keys("Enter");
  await until("the task's pane has the keyboard", async () => (await zellij.focusedPane()) === "1");
  await zellij.shows("what is your name");
  const [, { pane_content_rows: rows, pane_content_columns: columns }] = await zellij.panes();
  zellij.keys("Ada", "Enter");
  expect(await project.written("answer")).toBe(`Ada ${rows} ${columns} []`);
  await zellij.holds([]);
  expect(await project.written("code")).toBe("0");
});

test("panes form an even grid, and keep their first words in sight as they shrink", async () => {
  const zellij = await Zellij.started();
  const ids = ["a", "b", "c", "d"];
  const tasks = Object.fromEntries(
    ids.flatMap((id) => [
      [`${id}-gate`, { run: gate(id), visible: false }],
      [id, { run: `echo ${id} speaks; ${gate("end")}`, needs: `${id}-gate` }],
    ]),
  );
  const project = new Project({ concurrency: 8, tasks }, { env: zellij.env });
  const run = project.run();
  for (const [index, id] of ids.entries()) {
    project.open(id);
    await project.event("worker.started", { taskId: id });
    await until(`${id} is shown`, async () => (await zellij.screenOf(`${index + 1}`)).includes("speaks"));
  }
  const sizes = (await zellij.panes()).slice(1).map((row) => `${row.pane_columns}x${row.pane_rows}`);
  expect(sizes).toEqual(Array(4).fill("80x24"));
  expect(await zellij.screenOf("1")).toContain("a speaks");
  project.open("end");
  await run.done;
});

test("`windows` names a tab for each task, and `keepFailedPanes` keeps one until a key", async () => {
  const zellij = await Zellij.started();
  const tasks = {
    bad: `touch bad.open; ${gate("go")}; false`,
    first: { run: gate("bad"), visible: false },
    good: { run: gate("go"), needs: "first" },
  };
  const project = new Project({ layout: "windows", keepFailedPanes: true, tasks }, { env: zellij.env });
  const run = project.run();
  await zellij.holds(["bad: running / bad: running", "good: running / good: running"]);
  project.open("go");
  const { json } = await run.done;
  const { paneId } = json.tasks[0].attempts[0];
  await until("only the failed task's pane is left", async () => (await zellij.panes()).length === 2);
  await until("it asks for a key", async () => (await zellij.screenOf(paneId)).includes("Press any key"));
  await zellij.act("write-chars", "--pane-id", paneId, "x");
  await zellij.holds([]);
});

test("`doctor` says that Zellij would be used, and notices that its server has gone", async () => {
  const zellij = await Zellij.started({ attached: false });
  const project = new Project(null, { env: zellij.env });
  const doctor = async () => (await project.cli(["doctor", "--json"])).json;
  const ofZellij = ({ checks }) => checks.filter(({ name }) => name.startsWith("zellij"));
  const before = await doctor();
  expect([before.surface.name, ofZellij(before)]).toMatchObject(["zellij", [{ status: "ok" }]]);
  await zellij.kill();
  expect(ofZellij(await doctor())[1]).toMatchObject({
    status: "warn",
    detail: expect.stringContaining("No Zellij session user is running"),
  });
});

test("with an old Zellij, and in its session after an upgrade, a run goes headless and says why", async () => {
  const zellij = await Zellij.started({ attached: false, version: OLD });
  const project = new Project({ tasks: { a: "true" } }, { env: zellij.env });
  const reasons = {
    [OLD]: /Zellij 0\.43\.1 is too old.*Install Zellij 0\.45\.0 or later/,
    [CURRENT]: /still runs on Zellij 0\.43\.1.*Start a new session/,
  };
  for (const [version, reason] of Object.entries(reasons)) {
    const { json } = await project.cli(["run", "--json"], { env: { PATH: pathWith(version) } });
    expect(attemptsOf(json)).toEqual({ a: ["headless:succeeded"] });
    expect(project.events("surface.spawn_failed", {}, json.runId)[0].data.reason).toMatch(reason);
  }
  expect((await project.cli(["doctor"])).stdout).toMatch(
    /0\.43\.1 .* older than 0\.45\.0\n +→ Install Zellij/,
  );
});

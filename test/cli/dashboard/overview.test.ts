import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lacks } from "../../support/programs.js";
import { gate, Project } from "../../support/project.js";
import { Terminal } from "../../support/terminal.js";

/** Two projects of one user, whose runs have the same id. The earlier run holds a call. */
async function twoProjects() {
  const shop = new Project({ tasks: { ship: "paneward hold --key k --summary Ship" } }, { folder: "shop" });
  const env = { XDG_STATE_HOME: join(shop.root, "state") };
  const blog = new Project({ tasks: { write: gate("go") } }, { folder: "blog", env });
  Object.assign(shop.env, env);
  await shop.cli(["run", "--detach", "--run-id", "r1"]);
  await shop.event("approval.requested");
  return { shop, blog, index: join(env.XDG_STATE_HOME, "paneward/projects") };
}

test("list --all has every project, with what needs a person first, and stale entries do no harm", async () => {
  const { shop, blog, index } = await twoProjects();
  await blog.cli(["run", "--detach", "--run-id", "r1"]);
  await blog.cli(["exec", "--state-dir", "gone", "true"]);
  rmSync(blog.path("gone"), { recursive: true });
  writeFileSync(join(index, "damaged"), "/\0");
  expect((await blog.cli(["list", "--all", "--json"], { cwd: blog.root })).json.runs).toMatchObject([
    { project: shop.dir, runId: "r1", needsPerson: [{ taskId: "ship", message: "Wants approval: Ship" }] },
    { project: blog.dir, stateDir: blog.path(".paneward"), needsPerson: [] },
  ]);
  expect((await blog.cli(["watch", "--all"])).stdout).toMatch(
    /^r1 +running .*shop +ship: Wants approval: Ship\nr1 .*blog /,
  );
  expect((await blog.cli(["list", "--json"])).json.runs).toHaveLength(1);
  expect((await blog.cli(["watch", "--all", "--run", "r1"])).code).toBe(3);
});

test("a run starts although the index cannot be written, and its own project is still listed", async () => {
  const project = new Project();
  project.write("file", "");
  project.env.XDG_STATE_HOME = project.path("file");
  expect((await project.cli(["exec", "true"])).code).toBe(0);
  expect((await project.cli(["list", "--all", "--json"])).json.runs).toMatchObject([
    { project: project.dir },
  ]);
});

test.skipIf(lacks("tmux"))(
  "watch --all takes in new runs, and its keys act on the selected one",
  async () => {
    const { shop, blog } = await twoProjects();
    const terminal = new Terminal(blog, ["watch", "--all"]);
    await terminal.shows("1 task needs a person");
    await blog.cli(["run", "--detach", "--run-id", "r1"]);
    await terminal.shows(/shop · run r1 +running\n❯ … ship .*\n.*blog · run r1 +running\n {2}▸ write/);
    await terminal.press(["Down", "+", "more", "Enter", "true", "Enter"], /more +succeeded/);
    expect([blog, shop].map((project) => project.events("task.added").length)).toEqual([1, 0]);
    await terminal.press(["Tab", "a"], /ship wants approval.*\n.*shop · run r1/);
    await terminal.press("y", /blog · run r1 +running\n(.*\n)*.*shop · run r1 +succeeded/);
    await terminal.press(["Home", "C"], "Cancel the whole run r1?");
    await terminal.press("y", /blog · run r1 +cancelled/);
    await terminal.press("q");
    expect([await terminal.restored(), await terminal.exitCode()]).toEqual([true, 0]);
  },
);

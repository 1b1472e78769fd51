import { existsSync, readdirSync, readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { CORE_SCHEMA, load, mergeTag } from "js-yaml";
import { expect, test } from "vitest";
import { loadTeamFile } from "../../src/team/load.js";
import { folderWith, optionsIn } from "./support.js";

const root = fileURLToPath(new URL("../../", import.meta.url));
const read = (name) => readFileSync(join(root, name), "utf8");

// Deep enough for an example's `../` to stay inside the scratch folder.
const PROJECT = "code/of/project";

function filesIn(folder, ending) {
  const names = readdirSync(join(root, folder)).filter((name) => name.endsWith(ending));
  return names.map((name) => join(folder, name));
}

function teamsInPage(page) {
  const text = read(page);
  return [...text.matchAll(/^ *```ya?ml\n(.*?)^ *```/gms)]
    .filter(([, yaml]) => /^ *tasks:/m.test(yaml))
    .map((block) => [`${page}:${text.slice(0, block.index).split("\n").length}`, block[1]]);
}

function filesNamedBy({ tasks, defaults, jobProviders = {} }) {
  const keys = [defaults, ...Object.values(tasks)];
  const paths = [
    ...keys.flatMap((task) => [task?.cwd && `${task.cwd}/`, task?.promptFile]),
    ...Object.values(jobProviders),
  ];
  const local = paths.filter((path) => path && !isAbsolute(path));
  const inScratch = (path) => (path.startsWith("~") ? path.replace("~", "home") : join(PROJECT, path));
  return Object.fromEntries(local.map((path) => [inScratch(path), "Some text.\n"]));
}

const pages = ["README.md", ...filesIn("docs", ".md")].filter((page) => existsSync(join(root, page)));
const examples = filesIn("docs/examples", ".yaml");
const teams = [...examples.map((name) => [name, read(name)]), ...pages.flatMap(teamsInPage)];

test("the examples and the manual's teams are found", () => {
  expect(examples).toContain("docs/examples/lead.yaml");
  expect(teamsInPage("docs/team-files.md")).not.toEqual([]);
});

test.each(teams)("the team in %s is valid", (_place, yaml) => {
  const written = load(yaml, { schema: CORE_SCHEMA.withTags(mergeTag) });
  const folder = folderWith({ ...filesNamedBy(written), [`${PROJECT}/team.yaml`]: yaml });
  const { tasks } = loadTeamFile(PROJECT, optionsIn(folder));
  expect(tasks.map((task) => task.id).sort()).toEqual(Object.keys(written.tasks).sort());
});

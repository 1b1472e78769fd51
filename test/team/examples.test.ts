import { isAbsolute, join } from "node:path";
import { expect, test } from "vitest";
import { loadTeamFile } from "../../src/team/load.js";
import { parse, TEAMS } from "./manual-teams.js";
import { folderWith, optionsIn } from "./support.js";

// Deep enough for an example's `../` to stay inside the scratch folder.
const PROJECT = "code/of/project";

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

test("the examples and the manual's teams are found", () => {
  const files = TEAMS.map(([place]) => place.split(":")[0]);
  expect(files).toEqual(expect.arrayContaining(["docs/examples/lead.yaml", "docs/team-files.md"]));
});

test.each(TEAMS)("the team in %s is valid", (_place, yaml) => {
  const written = parse(yaml);
  const folder = folderWith({ ...filesNamedBy(written), [`${PROJECT}/team.yaml`]: yaml });
  const { tasks } = loadTeamFile(PROJECT, optionsIn(folder));
  expect(tasks.map((task) => task.id).sort()).toEqual(Object.keys(written.tasks).sort());
});

import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { nameOf, optionsOf } from "../../src/cli/command-spec.js";
import { BINDINGS } from "../../src/cli/dashboard/bindings.js";
import { COMMAND_GROUPS } from "../../src/cli/table/index.js";
import { Project } from "../support/project.js";

const root = new URL("../../", import.meta.url);
const read = (name) => readFileSync(new URL(name, root), "utf8");
const specs = Object.values(COMMAND_GROUPS).flat();
const flagsIn = (text) => text.match(/(?<![\w-])--[a-z][\w-]*/g) ?? [];
const flagsOf = (options) => options.flatMap(({ flags }) => flagsIn(flags));

/** The cells of each row of the page's tables whose heading starts so. */
function rowsOf(page, heading) {
  return read(page)
    .split("\n\n")
    .filter((block) => block.startsWith(heading))
    .flatMap((table) => table.trim().split("\n").slice(2))
    .map((row) => row.split("|").slice(1));
}

const quotedIn = (cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, word]) => word);
const blockOf = (page, start) => new RegExp(`\`\`\`yaml\n(${start}.*?)\`\`\``, "s").exec(read(page))[1];

test("cli.md lists exactly the commands, arguments and options that exist", () => {
  const listed = rowsOf("docs/cli.md", "| Command | Options").map(([usage, options]) => [
    quotedIn(usage)[0].toLowerCase(),
    flagsIn(options),
  ]);
  const defined = specs.map(({ usage, options = [] }) => [usage.replace(/[<>]/g, ""), flagsOf(options)]);
  expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(defined));
});

test("every command line in the manual and in the help names a command and its options", () => {
  const pages = readdirSync(new URL("docs", root), { recursive: true }).filter((name) =>
    /\.(md|yaml)$/.test(name),
  );
  const lines = [
    ...["README.md", ...pages.map((name) => `docs/${name}`)].flatMap((page) =>
      [
        ...read(page).matchAll(
          /(?:`|\$\(|run: |^#? {2,}|^\$ |(?<=```sh\n[^`]*)^)paneward ([a-z][^`\n|#;&)]*)/gm,
        ),
      ].map(([, line]) => line),
    ),
    ...specs.flatMap(({ examples }) => examples),
  ];
  const wrong = lines.filter((line) => {
    const [name] = line.split(" ");
    const spec = specs.find((one) => nameOf(one) === name);
    const own = flagsIn(line.split(" -- ")[0]);
    // Agents call `hook`, which the help leaves out.
    return spec
      ? own.some((flag) => !["--help", ...flagsOf(optionsOf(spec))].includes(flag))
      : name !== "hook";
  });
  expect(lines).toContain("gc --older-than 12h");
  expect(wrong).toEqual([]);
});

test("team-files.md lists exactly the keys of the schema", () => {
  const { properties } = JSON.parse(read("docs/team.schema.json"));
  const keysOf = (map) =>
    Object.keys(map.additionalProperties.anyOf.find((form) => form.properties).properties);
  const listed = rowsOf("docs/team-files.md", "| Key |").flatMap(([keys]) => quotedIn(keys));
  const defined = [
    ...Object.keys(properties),
    "x-…",
    ...keysOf(properties.tasks),
    ...keysOf(properties.agents),
  ];
  expect(listed.sort()).toEqual(defined.sort());
});

test("dashboard.md lists every key", () => {
  const listed = rowsOf("docs/dashboard.md", "| Key |").flatMap(([keys]) => quotedIn(keys));
  expect(listed).toEqual(expect.arrayContaining(BINDINGS.map(({ key }) => key.replace("enter", "Enter"))));
});

function withPrograms(team, programs) {
  const project = new Project(team);
  for (const [name, script] of Object.entries(programs))
    project.write(name, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  project.env.PATH = `${project.path("bin")}:${project.env.PATH}`;
  return project;
}

test("the build pipeline runs in order, and publishes only once approved", async () => {
  const project = withPrograms(read("docs/examples/build-pipeline.yaml"), {
    "bin/npm": 'echo "$*" >> calls',
  });
  const run = project.run();
  await project.event("approval.requested");
  expect(project.read("calls").replace("run lint\n", "")).toBe("ci\nrun build\ntest\n");
  await project.cli(["approve", "a1"]);
  expect((await run.done).code).toBe(0);
  expect(project.read("calls")).toMatch(/^(.*\n){4}publish\n$/);
});

test("the script in surfaces.md carries on from where it stopped", async () => {
  const project = withPrograms(blockOf("docs/surfaces.md", "tasks:\n  migrate"), {
    migrate: 'echo "$1" >> calls; [ "$1$PANEWARD_ATTEMPT" != orders1 ]',
  });
  expect((await project.run().done).code).toBe(1);
  expect((await project.cli(["retry", "migrate"])).code).toBe(0);
  expect(project.read("calls")).toBe("users\norders\norders\ninvoices\n");
});

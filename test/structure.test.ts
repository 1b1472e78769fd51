import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { eventTypes } from "../src/core/events/index.js";
import { SURFACES } from "../src/surface/registry.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const sources = readdirSync(join(ROOT, "src"), { recursive: true }).filter((name) => name.endsWith(".ts"));
const pages = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

/** What a source file imports, at once or on use, with files of ours as paths under src/. */
function importsOf(file, { withTypes = true, withLazy = true } = {}) {
  const found = read("src", file).matchAll(
    /(?:^(?:import|export) (type )?[^;]*?from |^import |\bimport\(|\brequire\()"([^"]+)"/gm,
  );
  return [...found]
    .filter(([, isType]) => withTypes || !isType)
    .filter(([text]) => withLazy || !text.startsWith("import("))
    .map(([, , name]) => (name.startsWith(".") ? relative("/", resolve("/", dirname(file), name)) : name));
}

/** A path that leads back to its start in a graph of names, or null. */
function circleIn(graph) {
  const clear = new Set();
  function visit(name, path) {
    if (path.includes(name)) return [...path.slice(path.indexOf(name)), name];
    if (clear.has(name)) return null;
    for (const next of graph.get(name) ?? []) {
      const circle = visit(next, [...path, name]);
      if (circle) return circle;
    }
    clear.add(name);
    return null;
  }
  return [...graph.keys()].map((name) => visit(name, [])).find(Boolean) ?? null;
}

const offenders = (inFolder, isAllowed) =>
  sources
    .filter((file) => inFolder.test(file))
    .flatMap((file) =>
      importsOf(file)
        .filter((name) => !isAllowed(name))
        .map((name) => `${file} imports ${name}`),
    );

test("the core imports nothing but itself, zod and a hash function, and reads no clock", () => {
  expect(offenders(/^core\//, (name) => /^core\/|^zod\/mini$|^node:crypto$/.test(name))).toEqual([]);
  const impure =
    /Date\.now|new Date\(\)|Math\.random|performance\.|process\.[a-z]|setTimeout|random(Bytes|UUID)/;
  expect(sources.filter((file) => file.startsWith("core/") && impure.test(read("src", file)))).toEqual([]);
});

/** Each folder imports only from those before it, so no two of them form a circle. */
const LAYERS = `core os surface wire journal team workspace keeper rules broker agents jobs effects runner api
  temporal dispatch housekeeping mcp testing cli`.split(/\s+/);

test("imports point inward, types and lazy ones too", () => {
  const folderOf = (path) => path.split("/")[0];
  expect([...new Set(sources.filter((file) => file.includes("/")).map(folderOf))].sort()).toEqual(
    LAYERS.toSorted(),
  );
  const outward = LAYERS.flatMap((folder, index) =>
    offenders(
      new RegExp(`^${folder}/`),
      (name) => !name.endsWith(".js") || LAYERS.indexOf(folderOf(name)) <= index,
    ),
  );
  expect(outward).toEqual([]);
});

test("no files import each other's code in a circle, at once or on use", () => {
  expect(
    circleIn(
      new Map([
        ["a", ["b"]],
        ["b", ["c", "a"]],
      ]),
    ),
  ).toEqual(["a", "b", "a"]);
  const codeOf = (file) => importsOf(file, { withTypes: false }).map((name) => name.replace(/\.js$/, ".ts"));
  expect(circleIn(new Map(sources.map((file) => [file, codeOf(file)])))).toBeNull();
});

test.each(SURFACES)("$name is named in code only by its folder, the registry and the demo", ({ name }) => {
  const isHome = new RegExp(`^(surface/(${name}/|registry.ts)|cli/(demo/|commands/demo.ts))`);
  const codeOf = (file) => read("src", file).replace(/^\s*(\/\/|\/?\*).*/gm, "");
  const naming = sources.filter((file) => codeOf(file).toLowerCase().includes(name));
  expect(naming).toContain("surface/registry.ts");
  expect(naming.filter((file) => !isHome.test(file))).toEqual([]);
});

test("to know the surfaces is to load no provider, and the keeper is built without any", () => {
  const loaded = new Set(["surface/registry.ts"]);
  for (const file of loaded)
    for (const name of importsOf(file, { withTypes: false, withLazy: false }))
      if (name.endsWith(".js")) loaded.add(name.replace(/\.js$/, ".ts"));
  expect([...loaded]).toEqual(expect.arrayContaining(SURFACES.map(({ name }) => `surface/${name}/kind.ts`)));
  expect([...loaded].filter((file) => /(driver|provider|client)\.ts$/.test(file))).toEqual([]);
  expect(read("dist", "keeper.bundle.cjs").match(/src\/surface\/\w+\/(driver|provider)\.ts/g)).toBeNull();
});

test("the view loads no package, and the keeper only zod", () => {
  for (const program of ["keeper.cjs", "view.cjs"])
    expect(read("dist", program)).not.toMatch(/^\/\/ node_modules\/(?!tsup)/m);
  expect(read("dist", "keeper.bundle.cjs")).not.toMatch(/^\/\/ node_modules\/(?!tsup|zod)/m);
});

test("no module has mutable state, but for those that are programs", () => {
  const isProgram = (file) => /(^|\/)(main|view|launch)\.ts$/.test(file);
  const mutable = /^(export )?(let|var) |^(export )?const \w+(: [^=]+)? = new (Weak)?(Map|Set)(<.*>)?\(\)/m;
  expect(sources.filter((file) => !isProgram(file) && mutable.test(read("src", file)))).toEqual([]);
});

test("every event type is documented", () => {
  expect(eventTypes().filter((type) => !read("docs/run-folder.md").includes(`\`${type}\``))).toEqual([]);
});

test("the manual's links lead somewhere", () => {
  const anchors = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const files = new Set([
    "CONTRIBUTING.md",
    "LICENSE",
    "README.md",
    "CONTRIBUTING.md",
    "docs/examples",
    ...readdirSync(join(ROOT, "docs"), { recursive: true }).map((name) => `docs/${name}`),
  ]);
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path).replace(/\/$/, "") : page;
        return !files.has(target) || (anchor && !anchors(target).includes(anchor));
      })
      .map(([link]) => `${page} ${link}`),
  );
  expect(broken).toEqual([]);
});

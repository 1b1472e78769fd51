import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { eventTypes } from "../src/core/events/index.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const sources = readdirSync(join(ROOT, "src"), { recursive: true }).filter((name) => name.endsWith(".ts"));
const pages = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

/** What a source file imports, with files of ours as paths under src/. */
function importsOf(file) {
  const named = [...read("src", file).matchAll(/(?:^(?:import|export) [^;]*?from |import\()"([^"]+)"/gm)].map(
    ([, name]) => name,
  );
  return named.map((name) =>
    name.startsWith(".") ? relative("/", resolve("/", dirname(file), name)) : name,
  );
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

test("imports point inward", () => {
  expect(offenders(/^(?!cli\/)/, (name) => !name.startsWith("cli/"))).toEqual([]);
  expect(
    offenders(
      /^(journal|os|wire|keeper|team|surface|broker|agents)\//,
      (name) => !/^(runner|api)\//.test(name),
    ),
  ).toEqual([]);
});

test("the keeper and the view load no package", () => {
  for (const program of ["keeper.cjs", "keeper.bundle.cjs", "view.cjs"])
    expect(read("dist", program)).not.toMatch(/^\/\/ node_modules\/(?!tsup)/m);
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
    "LICENSE",
    "README.md",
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

import { cpSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { copyBuild, run as runProgram } from "../../scripts/scratch-package.mjs";
import { CLI, Project } from "../support/project.js";

/** The built launcher, beside a bundle that prints a word and exits with its second argument. */
function install() {
  const project = new Project();
  cpSync(join(dirname(CLI), "runner.cjs"), project.path("tool.cjs"));
  const write = (word) =>
    project.write(
      "tool.bundle.cjs",
      `(function (require, __filename, importModule) {
        importModule("node:util").then(({ format }) => console.log(format("%s", "${word}")));
        process.exitCode = Number(process.argv[3] ?? 0);
      })`,
    );
  const run = async (...args) =>
    (await execa(process.execPath, [project.path("tool.cjs"), ...args], { reject: false })).stdout;
  const caches = () =>
    readdirSync(project.dir).flatMap((name) => (name.endsWith(".cache") ? project.path(name) : []));
  write("first");
  return { write, run, caches };
}

test("compiled code is kept once for each command, and can still import", async () => {
  const { run, caches } = install();
  expect(await run("note")).toBe("first");
  const { ino } = statSync(caches()[0]);
  expect(await run("note")).toBe("first");
  expect(caches().map((file) => statSync(file).ino)).toEqual([ino]);
  await run("run");
  expect(caches()).toHaveLength(2);
});

test("a mistyped command leaves no cache", async () => {
  const { run, caches } = install();
  await run("rnu", "3");
  expect(caches()).toEqual([]);
});

test("a bundle that has changed is never run from its old cache, even at the same length", async () => {
  const { write, run } = install();
  await run("note");
  write("other");
  expect(await run("note")).toBe("other");
});

test("a cache that was cut short is replaced", async () => {
  const { run, caches } = install();
  await run("note");
  const [cache] = caches();
  const { length } = readFileSync(cache);
  truncateSync(cache, length >> 1);
  expect(await run("note")).toBe("first");
  expect(readFileSync(cache)).toHaveLength(length);
});

test("a cache with zeros in its middle is never run, and is replaced", async () => {
  const project = new Project({ tasks: { a: "true" } });
  for (const name of ["paneward.cjs", "paneward.bundle.cjs", "../package.json"])
    cpSync(join(dirname(CLI), name), project.path("dist", name));
  const validate = () => project.cli(["validate"], { cli: project.path("dist/paneward.cjs") });
  const { stdout } = await validate();
  const cache = project.path(
    "dist",
    readdirSync(project.path("dist")).find((name) => name.endsWith(".cache")),
  );
  const bytes = readFileSync(cache);
  writeFileSync(cache, bytes.fill(0, bytes.length >> 1, (bytes.length >> 1) + 4096));
  const again = await validate();
  expect([again.code, again.signal, again.stdout]).toEqual([0, null, stdout]);
  expect(readFileSync(cache).equals(bytes)).toBe(false);
});

test("neither a copy of the build nor the package takes a cache or a cache's draft", () => {
  const project = new Project();
  const { files } = JSON.parse(readFileSync(join(dirname(CLI), "../package.json"), "utf8"));
  project.write("package.json", JSON.stringify({ name: "tool", version: "1.0.0", files }));
  for (const name of ["tool.cjs", "tool.cjs.run.cache", "tool.cjs.run.cache.123.part"])
    project.write(`dist/${name}`, "");
  expect(readdirSync(join(copyBuild(join(project.root, "copy"), project.dir), "dist"))).toEqual(["tool.cjs"]);
  const [packed] = JSON.parse(runProgram(["npm", "pack", "--dry-run", "--json"], { cwd: project.dir }));
  expect(packed.files.map(({ path }) => path)).toEqual(["dist/tool.cjs", "package.json"]);
});

import { cpSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CLI, Project } from "../support/project.js";

/** The built launcher, beside a bundle that prints a word and exits with its second argument. */
function install() {
  const project = new Project();
  cpSync(CLI, project.path("tool.cjs"));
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

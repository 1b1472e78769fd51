// Installs the package outside the checkout, with no compiler, and runs a team from each install and the guide from two.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { CHECKOUT, copySources, pack, run, scratchFolder } from "./scratch-package.mjs";

const COMPILERS = ["cc", "c++", "gcc", "g++", "clang", "clang++", "make", "python", "python3"];
const TEAM = {
  surface: "headless",
  tasks: {
    pty: { run: 'test -t 0 && test -t 1 && paneward done "on a terminal"', tty: true },
    pipes: { run: 'test ! -t 1 && paneward done "on pipes"', needs: "pty" },
  },
};

const scratch = scratchFolder();
const shadows = join(scratch, "shadows");
const compiled = join(scratch, "compiled");
mkdirSync(shadows);
for (const name of COMPILERS) {
  writeFileSync(join(shadows, name), `#!/bin/sh\necho ${name} >> '${compiled}'\nexit 1\n`, { mode: 0o755 });
}
// `npm run` puts the checkout's tools on PATH, where they would make up for what an install lacks.
const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules/.bin"));
const inherited = Object.entries(process.env).filter(([name]) => !/^npm_config_(local_)?prefix$/.test(name));
const env = { ...Object.fromEntries(inherited), PATH: [shadows, ...folders].join(delimiter) };

function check(name, source, { flags = [], global = false, guide = false } = {}) {
  const cwd = join(scratch, name.replace(/\W+/g, "-"));
  const prefix = join(cwd, "prefix");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), "{}\n");
  writeFileSync(join(cwd, "team.json"), JSON.stringify(TEAM));
  const where = global ? ["--global", "--prefix", prefix] : [];
  run(["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...flags, ...where, source], {
    cwd,
    env,
  });
  assert.ok(!existsSync(compiled), `The install called: ${existsSync(compiled) && readFileSync(compiled)}`);

  const paneward = global ? join(prefix, "bin", "paneward") : join(cwd, "node_modules", ".bin", "paneward");
  const { tasks } = JSON.parse(run([paneward, "run", "team.json", "--json"], { cwd, env }));
  assert.deepEqual(
    tasks.map(({ result }) => result),
    ["on a terminal", "on pipes"],
  );
  if (!global) {
    const imports =
      'import { startRun } from "paneward"; import { surfaceContract } from "paneward/testing";';
    run([process.execPath, "--input-type=module", "--eval", imports], { cwd, env });
    assert.ok(existsSync(join(cwd, "node_modules", "paneward", "dist", "index.d.ts")), "No declarations.");
  }
  if (guide) {
    const test = ["npx", "vitest", "run", "--project", "real", "test/real/guide.test.ts"];
    run(test, { cwd: CHECKOUT, env: { ...process.env, PANEWARD_GUIDE_COMMAND: paneward } });
  }
  console.log(`ok: ${name}`);
}

const repository = copySources(join(scratch, "repository"));
const author = [
  "-c",
  "user.name=check",
  "-c",
  "user.email=check@example.invalid",
  "-c",
  "commit.gpgsign=false",
];
run(["git", "init", "--quiet"], { cwd: repository });
run(["git", "add", "--all"], { cwd: repository });
run(["git", ...author, "commit", "--quiet", "--message", "Sources"], { cwd: repository });
symlinkSync(join(CHECKOUT, "node_modules"), join(repository, "node_modules"));
const tarball = pack(repository, scratch);

check("from npm pack", tarball);
check("from npm pack, with no install script run", tarball, { flags: ["--ignore-scripts"], guide: true });
check("from npm pack, global", tarball, { global: true });
check("from a git URL", `git+file://${repository}`, { guide: true });

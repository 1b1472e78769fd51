import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "paneward-test-releases");

export const RELEASES = readdirSync(join(CHECKOUT, "fixtures/releases"));

export const cliOf = (commit) => join(CACHE, commit, "dist/paneward.cjs");

async function build(commit) {
  if (existsSync(cliOf(commit))) return;
  process.stderr.write(`Building the release ${commit} in ${CACHE}\n`);
  mkdirSync(CACHE, { recursive: true });
  // Renamed into place, so that a build which was cut short is never taken for a whole one.
  const cwd = mkdtempSync(join(CACHE, "partial-"));
  try {
    await execa("git", ["archive", commit], { cwd: CHECKOUT, encoding: "buffer" }).pipe("tar", ["-x"], {
      cwd,
    });
    await execa("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd });
    await execa("tsup", ["--silent"], { cwd, preferLocal: true });
    renameSync(cwd, join(CACHE, commit));
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** Vitest's global set-up for the project `real`. It needs the repository's whole history. */
export async function setup() {
  for (const commit of RELEASES) await build(commit);
}

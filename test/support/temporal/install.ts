import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { findProgram, lacks } from "../programs.js";

const VERSION = "1.7.0";
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "paneward-test-temporal");
const CACHED = join(CACHE, `temporal-${VERSION}`);

/** Temporal's CLI, which holds the development server, or null. */
export function temporalProgram() {
  return findProgram("temporal") ?? (existsSync(CACHED) ? CACHED : null);
}

/** For `skipIf`. */
export function lacksTemporal() {
  return temporalProgram() === null && lacks("temporal");
}

/** Vitest's global set-up for the project `real`. */
export async function setup() {
  if (temporalProgram() || !findProgram("micromamba")) return;
  process.stderr.write(`Installing temporalio-cli ${VERSION} into ${CACHE}\n`);
  mkdirSync(CACHE, { recursive: true });
  // Renamed into place, so that an install which was cut short is never taken for a whole one.
  const partial = mkdtempSync(join(CACHE, "partial-"));
  try {
    const where = ["--prefix", join(partial, "env"), "--override-channels", "--channel", "conda-forge"];
    await execa("micromamba", ["create", "--yes", ...where, `temporalio-cli=${VERSION}`]);
    renameSync(join(partial, "env/bin/temporal"), CACHED);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
}

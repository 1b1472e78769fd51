import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

/** The path of a program on PATH, or null. */
export function findProgram(name) {
  for (const folder of (process.env.PATH ?? "").split(delimiter).filter(Boolean)) {
    try {
      accessSync(join(folder, name), constants.X_OK);
      return join(folder, name);
    } catch {
      // Not in this folder.
    }
  }
  return null;
}

/** For `skipIf`: a missing program skips loudly on a person's machine, and fails in CI. */
export function lacks(name) {
  if (findProgram(name)) return false;
  if (process.env.CI === "true") throw new Error(`${name} is not installed, and CI skips no test.`);
  process.stderr.write(`\nSKIPPING the tests that need ${name}: it is not installed.\n`);
  return true;
}

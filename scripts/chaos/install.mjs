import { mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CHECKOUT, copyBuild } from "../scratch-package.mjs";

const PROGRAMS = ["paneward.cjs", "runner.cjs", "keeper.cjs", "view.cjs"];

/** Gives a temporary copy of the project's build. The caller removes it. */
export function copyOfBuild() {
  const copy = copyBuild(mkdtempSync(join(tmpdir(), "pw-build-")));
  symlinkSync(join(CHECKOUT, "node_modules"), join(copy, "node_modules"));
  return copy;
}

/** Lets a round set the wall clock of the programs in this copy, and of no others. */
export function makeClockSettable(copy) {
  const clock = readFileSync(new URL("settable-clock.cjs", import.meta.url), "utf8");
  for (const name of PROGRAMS) {
    const file = join(copy, "dist", name);
    const program = readFileSync(file, "utf8");
    writeFileSync(
      file,
      program.replace(/^(#!.*\n)?/, (shebang) => `${shebang}"use strict";\n${clock}`),
    );
  }
}

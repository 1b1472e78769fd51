import { copyFileSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { once } from "./once.js";

// koffi's loader takes several times as long to find its native file as the file takes to load. Each of a run's
// processes would pay for that, so a link beside the programs remembers the file. The native file is called directly,
// which is why koffi's version is pinned.

type Koffi = Pick<typeof import("koffi").default, "load" | "errno">;

const LINK_NAME = "koffi.cache";
const folder = dirname(fileURLToPath(import.meta.url));
const link = join(folder, LINK_NAME);

function loadRemembered(require: NodeJS.Require): { koffi: Koffi; file: string } | null {
  try {
    return { koffi: require(link), file: require.resolve(link) };
  } catch {
    return null;
  }
}

function loadAndRemember(require: NodeJS.Require): { koffi: Koffi; file: string } {
  const koffi = require("koffi").default as Koffi;
  const file =
    Object.values(require.cache).find((module) => module?.exports === koffi && module.id.endsWith(".node"))
      ?.id ?? "";
  // The sources, and a user's own bundle of the library, have no programs beside them and keep no link.
  if (existsSync(join(folder, "keeper.cjs"))) {
    try {
      rmSync(link, { force: true });
      symlinkSync(relative(folder, file), link);
    } catch {
      // An install that cannot be written to only starts more slowly.
    }
  }
  return { koffi, file };
}

/** Loaded on use: `paneward note` and agents' hooks make no system call of their own, and have to be quick. */
export const native = once(() => {
  const require = createRequire(import.meta.url);
  return loadRemembered(require) ?? loadAndRemember(require);
});

/** Gives a copy of the programs a native library of its own. */
export function copyNativeTo(copy: string): void {
  copyFileSync(native().file, join(copy, "koffi.node"));
  symlinkSync("koffi.node", join(copy, LINK_NAME));
}

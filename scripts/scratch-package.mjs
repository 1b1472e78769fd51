import { spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("..", import.meta.url));

/** Runs a program to its end and gives its stdout. If it fails, the error holds all that it printed. */
export function run([program, ...args], options) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: "utf8", ...options });
  if (status === 0) return stdout;
  throw new Error(`${program} ${args.join(" ")} failed: ${error?.message ?? ""}\n${stdout}${stderr}`);
}

/** A folder outside the checkout, which goes when this process ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "paneward-check-")));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Copies the checkout's sources as they are, committed or not, with nothing built or installed. */
export function copySources(folder) {
  const listed = run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: CHECKOUT,
  });
  mkdirSync(folder);
  for (const file of listed.split("\0").filter((name) => name && existsSync(join(CHECKOUT, name)))) {
    cpSync(join(CHECKOUT, file), join(folder, file));
  }
  return folder;
}

/**
 * Copies the built programs and the manifest into a folder. The programs write their caches into dist/ whenever they
 * run, so a cache or its draft may vanish during the copy. Both are left out.
 */
export function copyBuild(folder, checkout = CHECKOUT) {
  const filter = (path) => !basename(path).includes(".cache");
  for (const name of ["dist", "package.json"])
    cpSync(join(checkout, name), join(folder, name), { recursive: true, filter });
  return folder;
}

/** Gives the path of the tarball. Packing runs `prepare`, which builds. */
export function pack(sources, destination) {
  const printed = run(["npm", "pack", "--silent", "--pack-destination", destination], { cwd: sources });
  return join(destination, printed.trim().split("\n").at(-1));
}

/**
 * Installs the tarball in a project without a registry, and gives its folder. Only the dependencies that it
 * declares, and `extras`, are linked in from the checkout.
 */
export function unpackInto(project, tarball, extras = []) {
  const installed = join(project, "node_modules", "paneward");
  mkdirSync(installed, { recursive: true });
  run(["tar", "-xzf", tarball, "-C", installed, "--strip-components", "1"]);
  const { dependencies } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  for (const name of [...Object.keys(dependencies), ...extras]) {
    const link = join(project, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(CHECKOUT, "node_modules", name), link);
  }
  return installed;
}

import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT, copyBuild } from "../../scripts/scratch-package.mjs";

const NOBODY = 65534;
const isRoot = process.getuid() === 0;

/** A copy of the built package in the project's scratch folder. Gives its folder and its command. */
export function installCopy(project, folder = join(project.root, "install")) {
  copyBuild(folder);
  const filter = (path) => !/\/(vendor|doc)$/.test(path);
  for (const name of ["node_modules/koffi", "node_modules/@koromix"])
    cpSync(join(CHECKOUT, name), join(folder, name), { recursive: true, dereference: true, filter });
  return { folder, cli: join(folder, "dist/paneward.cjs") };
}

/** The options of `Project.start` that run the CLI as a user other than root. */
export function asOrdinaryUser(project, uid = NOBODY) {
  if (!isRoot) return {};
  const { cli } = installCopy(project);
  // Root's own Node may be in a folder that is closed to others.
  const reachable = spawnSync(process.execPath, ["-v"], { uid, gid: uid, cwd: "/" }).status === 0;
  const node = reachable ? process.execPath : join(project.root, "node");
  if (!reachable) cpSync(process.execPath, node);
  execFileSync("chown", ["-R", `${uid}:${uid}`, project.root]);
  return { cli, node, uid };
}

/** A small disk of the project's own, as its state folder. Null where the system does not let us mount one. */
export function smallDisk(project, size) {
  const path = project.path(".paneward");
  mkdirSync(path);
  if (spawnSync("mount", ["-t", "tmpfs", "-o", `size=${size}`, "tmpfs", path]).status !== 0) return null;
  project.beforeRemoval = () => execFileSync("umount", ["-l", path]);
  const fill = () => spawnSync("sh", ["-c", 'cat /dev/zero > "$0"', join(path, "ballast")]);
  return { path, fill, ballast: join(path, "ballast") };
}

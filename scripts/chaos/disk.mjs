import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const SIZE_BYTES = 16 * 1024 * 1024;

/** A small disk of one round's own. */
class Disk {
  #path;
  #ballast;

  constructor(path) {
    this.#path = path;
    this.#ballast = join(path, "ballast");
  }

  /** Gives whether the disk had room until now. */
  fill() {
    if (existsSync(this.#ballast)) return false;
    try {
      writeFileSync(this.#ballast, Buffer.alloc(SIZE_BYTES));
    } catch (error) {
      if (error.code === "ENOSPC") return true;
      throw error;
    }
    throw new Error(`${this.#path} is not the small disk that was mounted there.`);
  }

  makeRoom() {
    rmSync(this.#ballast, { force: true });
  }

  /** With `keepFiles`, they stay beside the place where the disk was. */
  unmount({ keepFiles }) {
    this.makeRoom();
    if (keepFiles) cpSync(this.#path, `${this.#path}.kept`, { recursive: true });
    spawnSync("umount", ["-l", this.#path]);
  }
}

/** Null where the system does not let this user mount one. */
export function mountDisk(path) {
  mkdirSync(path);
  const { status } = spawnSync("mount", ["-t", "tmpfs", "-o", `size=${SIZE_BYTES}`, "tmpfs", path]);
  return status === 0 ? new Disk(path) : null;
}

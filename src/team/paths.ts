import { statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Environment } from "../core/team.js";

export function expandHome(path: string, env: Environment): string {
  return path === "~" || path.startsWith("~/") ? (env.HOME || homedir()) + path.slice(1) : path;
}

export function kindOf(path: string): "folder" | "file" | null {
  try {
    return statSync(path).isDirectory() ? "folder" : "file";
  } catch {
    return null;
  }
}

/**
 * Makes a typed path absolute. If that path names nothing, other spellings are tried. Linux tells apart two encodings
 * of an accent that look alike, which macOS does not, and Windows users type backslashes.
 */
export function resolvePath(typed: string, baseDir: string, env: Environment): string {
  const absolute = (path: string): string => resolve(baseDir, expandHome(path, env));
  if (!/[\\\u0080-\uffff]/.test(typed)) return absolute(typed);
  const slashed = typed.replaceAll("\\", "/");
  const spellings = [typed, slashed.normalize("NFC"), slashed.normalize("NFD")].map(absolute);
  return spellings.find((path) => kindOf(path) !== null) ?? absolute(typed);
}

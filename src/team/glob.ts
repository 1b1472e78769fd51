import { statSync } from "node:fs";
import { resolve } from "node:path";

/** The files and folders that the patterns match, in order, as paths from `baseDir`. */
export function globItems(patterns: readonly string[], baseDir: string): string[] {
  // Few teams have a glob, and a team is read with no await.
  const { globSync } = require("glob/raw") as typeof import("glob");
  const wanted = patterns.filter((pattern) => !pattern.startsWith("!"));
  const unwanted = patterns.flatMap((pattern) => (pattern.startsWith("!") ? pattern.slice(1) : []));
  const isFolder = (path: string): boolean =>
    statSync(resolve(baseDir, path), { throwIfNoEntry: false })?.isDirectory() ?? false;
  return wanted.flatMap((pattern) => {
    const ignore = pattern.includes("node_modules") ? unwanted : [...unwanted, "**/node_modules/**"];
    // A closing slash lets every symbolic link through, also one to a file.
    return globSync(pattern, { cwd: baseDir, ignore })
      .filter((path) => !pattern.endsWith("/") || isFolder(path))
      .sort();
  });
}

import { statSync } from "node:fs";
import { resolve } from "node:path";

/** The files and folders that the patterns match, in order, as paths from `baseDir`. */
export function globItems(patterns: readonly string[], baseDir: string): string[] {
  // `require` loads the package only for the few teams that have a glob. `import()` would need an await.
  const { globSync } = require("glob/raw") as typeof import("glob");
  const wanted = patterns.filter((pattern) => !pattern.startsWith("!"));
  const unwanted = patterns.flatMap((pattern) => (pattern.startsWith("!") ? pattern.slice(1) : []));
  const isFolder = (path: string): boolean =>
    statSync(resolve(baseDir, path), { throwIfNoEntry: false })?.isDirectory() ?? false;
  return wanted.flatMap((pattern) => {
    const ignore = pattern.includes("node_modules") ? unwanted : [...unwanted, "**/node_modules/**"];
    // With a trailing slash, glob matches every symbolic link, even a link to a file.
    return globSync(pattern, { cwd: baseDir, ignore })
      .filter((path) => !pattern.endsWith("/") || isFolder(path))
      .sort();
  });
}

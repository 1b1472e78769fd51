/** One path of git's raw diff. The mode of a side that has no such path is all zeros. */
export interface Change {
  path: string;
  oldMode: string;
  oldId: string;
  mode: string;
  id: string;
}

export const [ABSENT, SUBMODULE] = ["000000", "160000"];

/** Reads what `diff-tree`, `diff-index` and `diff-files` print with `-z`. */
export function parseChanges(raw: string): Change[] {
  return [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g)].map(
    ([, oldMode = "", mode = "", oldId = "", id = "", path = ""]) => ({ path, oldMode, oldId, mode, id }),
  );
}

export const STATUS = ["status", "--porcelain", "-z", "--no-renames"];

/** Reads what `STATUS` prints. */
export function parseStatus(listed: string): { code: string; path: string }[] {
  return listed
    .split("\0")
    .filter(Boolean)
    .map((entry) => ({ code: entry.slice(0, 2), path: entry.slice(3) }));
}

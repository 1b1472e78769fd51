import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { LIMITS } from "../../core/limits.js";
import { readTextFile } from "../reader/text.js";

/** Folders whose projects are samples, copies of other projects, or what a build has made. */
const NOT_THE_PROJECT =
  /^[._]|^(node_modules|vendor|third[_-]party|external|deps|target|dist|build|out|venv|docs?|examples?|samples?|demos?|templates?|fixtures?|testdata|bench(es|marks?)?|fuzz|tools|assets|contrib|playground)$/i;

function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

/** The value at a path of keys in parsed JSON, TOML or YAML. */
export function valueAt(data: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], data);
}

export const stringsIn = (list: unknown): string[] =>
  Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];

/** A folder of the project. A file that is missing or unreadable is treated as empty. */
export class Folder {
  readonly absolute: string;
  /** The path from the project's top folder. The top folder's own path is "". */
  readonly path: string;
  readonly parent: Folder | null;
  readonly names: string[];
  readonly #subfolders: string[];

  constructor(absolute: string, path = "", parent: Folder | null = null) {
    this.absolute = absolute;
    this.path = path;
    this.parent = parent;
    const entries = orElse([], () => readdirSync(absolute, { withFileTypes: true }));
    this.names = entries.map(({ name }) => name).sort();
    this.#subfolders = entries
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => name)
      .sort();
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.names.includes(name));
  }

  read(name: string): string {
    return orElse("", () => readTextFile(join(this.absolute, name), LIMITS.teamFileBytes));
  }

  parsed(
    name: string,
    parse: (text: string) => unknown = name.endsWith(".toml") ? parseToml : JSON.parse,
  ): unknown {
    return this.has(name) ? orElse(undefined, () => parse(this.read(name))) : undefined;
  }

  child(name: string): Folder {
    return new Folder(join(this.absolute, name), join(this.path, name), this);
  }

  /** This folder and the folders above it, the nearest first. */
  lineage(): Folder[] {
    return [this, ...(this.parent?.lineage() ?? [])];
  }

  /**
   * This folder and the subfolders that may hold parts of the project, down to `depth`.
   * Each folder comes before its own subfolders. Submodules are left out.
   */
  tree(depth: number): Folder[] {
    const inner = (depth > 0 ? this.#subfolders : [])
      .filter((name) => !NOT_THE_PROJECT.test(name))
      .map((name) => this.child(name))
      .filter((folder) => !folder.has(".git", "pyvenv.cfg"));
    return [this, ...inner.flatMap((folder) => folder.tree(depth - 1))];
  }
}

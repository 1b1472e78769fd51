import type { Folder } from "./folder.js";

export const PURPOSES = ["lint", "typecheck", "check", "build", "test"] as const;
export type Purpose = (typeof PURPOSES)[number];

/** A command that a folder's own files point to. */
export interface Finding {
  purpose: Purpose;
  run: string;
  /** The text of the script or recipe, in which other parts of the project may be named. */
  script?: string;
  /** Whether it also does the work of a folder below its own, where that is of the same kind. */
  reaches?(folder: Folder): boolean;
  /** On a terminal it would wait for changes and never end, unless `CI` is set. */
  watches?: boolean;
}

/** A kind of project. */
export interface Kind {
  name: string;
  /** What a script that runs this kind's tools would say. */
  tools: RegExp;
  find(folder: Folder): Finding[];
}

export const always = (): boolean => true;

export const PLACEHOLDER = "echo Put your";

/** It fails, so that a run cannot succeed with nothing tested. */
export const placeholder = (purpose: Purpose): Finding => ({
  purpose,
  run: `${PLACEHOLDER} ${purpose} command here.; exit 1`,
  reaches: always,
});

/** Whether a script does nothing but print and exit, as the `test` that `npm init` writes. */
export function doesNothing(script: string): boolean {
  return script
    .replace(/"[^"$`]*"|'[^']*'/g, "")
    .split(/&&|\|\|?|[;\n]/)
    .every((command) => /^\s*[@-]?(#.*|echo\b[^$`]*|true|false|:|exit( \d+)?)?$/.test(command.trimEnd()));
}

/** A script's text with that of all which it calls on. `usesOf` gives the names in a text that may be defined. */
export function withUses(
  name: string,
  textOf: (name: string) => string,
  usesOf: (text: string) => string[],
): string {
  const names = new Set([name]);
  for (const one of names) for (const used of usesOf(textOf(one))) names.add(used);
  return [...names].map(textOf).join("\n");
}

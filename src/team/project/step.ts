import type { Folder } from "./folder.js";

export const PURPOSES = ["lint", "typecheck", "check", "build", "test"] as const;
export type Purpose = (typeof PURPOSES)[number];

/** A command that was found from a folder's own files. */
export interface Finding {
  purpose: Purpose;
  run: string;
  /** The text of the script or recipe, in which other parts of the project may be named. */
  script?: string;
  /** Whether the command also does the work of a subfolder that holds the same kind of project. */
  reaches?(folder: Folder): boolean;
  /** On a terminal the command would wait for changes and never end, unless `CI` is set. */
  watches?: boolean;
}

/** A kind of project. */
export interface Kind {
  name: string;
  /** Matches a script that runs the tools of this kind of project. */
  tools: RegExp;
  find(folder: Folder): Finding[];
}

export const always = (): boolean => true;

export const PLACEHOLDER = "echo Put your";

/** A command for the user to replace. It fails, so that a run cannot succeed with nothing tested. */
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

/** A script's text, joined with the text of every script that it uses. `usesOf` lists the names that a text may use. */
export function withUses(
  name: string,
  textOf: (name: string) => string,
  usesOf: (text: string) => string[],
): string {
  const names = new Set([name]);
  for (const one of names) for (const used of usesOf(textOf(one))) names.add(used);
  return [...names].map(textOf).join("\n");
}

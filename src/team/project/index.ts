import { relative } from "node:path";
import { Folder } from "./folder.js";
import { node } from "./node.js";
import { python } from "./python.js";
import { just, make } from "./recipes.js";
import { type Finding, type Kind, PURPOSES, placeholder } from "./step.js";
import { TOOLCHAINS } from "./toolchains.js";

/** A task for the starter team, found from a project's own files. */
export interface Step {
  id: string;
  run: string;
  /** Relative to the project's top folder. "" means the top folder itself. */
  cwd: string;
  needs: string | null;
  watches: boolean;
}

interface Found extends Finding {
  kind: Kind;
  folder: Folder;
}

/** Deep enough for `apps/web`. */
const DEPTH = 2;
/** A project's own recipes and scripts take precedence over a language's usual commands. */
const KINDS = [make, just, node, python, ...TOOLCHAINS];

const hasRecipes = ({ kind }: Found): boolean => kind === make || kind === just;

/** Whether running `one` does what `other` would. */
function covers(one: Found, other: Found): boolean {
  if (one.purpose !== other.purpose || !other.folder.lineage().includes(one.folder)) return false;
  const script = one.script ?? "";
  if (one.folder === other.folder)
    return (
      other.kind.tools.test(script) ||
      (hasRecipes(one) && (other.kind !== node || one.kind.tools.test(other.script ?? "")))
    );
  const isNamed = script
    .split(/[^\w./-]+/)
    .some((word) => `/${word}/`.includes(`/${relative(one.folder.absolute, other.folder.absolute)}/`));
  if (isNamed) return true;
  // `other` is covered if it is a member of `one`'s workspace, or a part of what `one`'s recipes build.
  return hasRecipes(one)
    ? hasRecipes(other) || other.kind.find(one.folder).some(({ reaches }) => reaches?.(other.folder))
    : one.kind === other.kind && Boolean(one.reaches?.(other.folder));
}

function findAll(top: Folder): Found[] {
  const kept: Found[] = [];
  for (const folder of top.tree(DEPTH)) {
    const here = KINDS.flatMap((kind) => kind.find(folder).map((finding) => ({ ...finding, kind, folder })));
    for (const found of here.sort((a, b) => PURPOSES.indexOf(a.purpose) - PURPOSES.indexOf(b.purpose)))
      if (!kept.some((one) => covers(one, found))) kept.push(found);
  }
  return kept;
}

function idFor({ folder, purpose, kind }: Found, taken: Set<string>): string {
  const plain = [...(folder.path.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []), purpose].slice(-6).join("-");
  let id = taken.has(plain) ? `${plain}-${kind.name}` : plain;
  for (let number = 2; taken.has(id); number++) id = `${plain}-${number}`;
  taken.add(id);
  return id;
}

/** The steps that check, build and test the project in a folder, and each part of that project. */
export function findSteps(path: string): Step[] {
  const top = new Folder(path);
  const found = findAll(top);
  const blanks = [placeholder("build"), placeholder("test")].map((blank) => ({
    ...blank,
    kind: make,
    folder: top,
  }));
  const taken = new Set<string>();
  const named = (found.length > 0 ? found : blanks).map((one: Found) => ({ ...one, id: idFor(one, taken) }));
  return named.map(({ id, run, folder, purpose, kind, watches = false }) => {
    const builds = named.filter(
      (other) => purpose === "test" && other.purpose === "build" && other.folder === folder,
    );
    const build = builds.find((other) => other.kind === kind) ?? builds[0];
    return { id, run, cwd: folder.path, needs: build?.id ?? null, watches };
  });
}

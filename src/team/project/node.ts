import { dirname, relative } from "node:path";
import { load as parseYaml } from "js-yaml";
import { globSync } from "tinyglobby";
import { quoteCommand, quoteWord } from "../../core/quote.js";
import { type Folder, stringsIn, valueAt } from "./folder.js";
import { doesNothing, type Finding, type Kind, PURPOSES, type Purpose, withUses } from "./step.js";

const TELLTALES = [
  ["pnpm-lock.yaml", "pnpm"],
  ["pnpm-workspace.yaml", "pnpm"],
  ["yarn.lock", "yarn"],
  ["bun.lock", "bun"],
  ["bun.lockb", "bun"],
  ["package-lock.json", "npm"],
] as const;

const OTHER_NAMES: Partial<Record<Purpose, string[]>> = {
  typecheck: ["type-check", "check-types"],
  test: ["test:ci", "test:unit"],
};

const CALLED = /(?<=\b(?:run|pnpm|yarn) +)(?!run )[\w:.-]+|\w+:[\w:.-]+/g;
const WATCHER = /\bvitest\b(?![.\w-]| (run|--run))|\b(react-scripts|craco) test\b/;

function managerOf(folder: Folder): string {
  const named = (one: Folder): string | undefined =>
    /^(npm|pnpm|yarn|bun)@/.exec(String(valueAt(one.parsed("package.json"), "packageManager")))?.[1] ??
    TELLTALES.find(([file]) => one.has(file))?.[1];
  return folder.lineage().map(named).find(Boolean) ?? "npm";
}

function scriptsOf(folder: Folder): Map<string, string> {
  const entries = Object.entries(valueAt(folder.parsed("package.json"), "scripts") ?? {});
  return new Map(entries.filter(([, text]) => typeof text === "string"));
}

function membersOf(folder: Folder): Folder[] {
  const listed = valueAt(folder.parsed("package.json"), "workspaces");
  const patterns = stringsIn(
    valueAt(folder.parsed("pnpm-workspace.yaml", parseYaml), "packages") ??
      valueAt(listed, "packages") ??
      listed,
  ).map((pattern) => `${pattern.replace(/\/+$/, "")}/package.json`);
  if (patterns.length === 0) return [];
  return globSync(patterns, {
    cwd: folder.absolute,
    ignore: ["**/node_modules/**"],
    followSymbolicLinks: false,
  })
    .map(dirname)
    .filter((path) => path !== ".")
    .sort()
    .map((path) => folder.child(path));
}

/** The package manager's own command to run a script in every workspace member. Null if it has no such command. */
function inEveryMember(folder: Folder, manager: string, name: string): string | null {
  if (manager === "pnpm") return `pnpm -r run ${name}`;
  if (manager === "npm") return `npm run ${name} --workspaces --if-present`;
  if (manager === "bun") return `bun run --filter '*' ${name}`;
  return folder.has(".yarnrc.yml") ? `yarn workspaces foreach --all --topological run ${name}` : null;
}

function findScripts(folder: Folder): Finding[] {
  if (!folder.has("package.json", "pnpm-workspace.yaml")) return [];
  const manager = managerOf(folder);
  const own = scriptsOf(folder);
  const members = membersOf(folder).map((member) => ({ member, scripts: scriptsOf(member) }));
  const reaches = ({ path }: Folder): boolean =>
    members.some(({ member }) => `${path}/`.startsWith(`${member.path}/`));

  return PURPOSES.flatMap((purpose): Finding[] => {
    const nameIn = (scripts: Map<string, string>): string | undefined =>
      [purpose, ...(OTHER_NAMES[purpose] ?? [])].find((name) => !doesNothing(scripts.get(name) ?? ""));
    const name = nameIn(own);
    if (name) {
      const script = withUses(
        name,
        (one) => own.get(one) ?? "",
        (text) => text.match(CALLED) ?? [],
      );
      const watches = [script, ...members.map(({ scripts }) => scripts.get(name) ?? "")].some((text) =>
        WATCHER.test(text),
      );
      return [{ purpose, run: `${manager} run ${name}`, script, reaches, watches }];
    }
    const having = members.filter(({ scripts }) => nameIn(scripts));
    const [first] = having.map(({ scripts }) => nameIn(scripts));
    if (!first) return [];
    // The package manager's own command would miss a script with another name, and would run a stub that only fails.
    const isUniform = members.every(
      ({ scripts }) => (nameIn(scripts) ?? (scripts.has(first) ? null : first)) === first,
    );
    const oneByOne = having.map(({ member, scripts }) => {
      const place = quoteWord(`./${relative(folder.absolute, member.absolute)}`);
      return `(cd ${place} && ${quoteCommand([manager, "run", nameIn(scripts) ?? first])})`;
    });
    const script = having.map(({ scripts }) => scripts.get(nameIn(scripts) ?? first)).join("\n");
    const run = (isUniform && inEveryMember(folder, manager, first)) || oneByOne.join(" && ");
    return [{ purpose, run, script, reaches, watches: WATCHER.test(script) }];
  });
}

export const node: Kind = { name: "node", tools: /\b(p?npm|npx|yarn|bunx?)\b/, find: findScripts };

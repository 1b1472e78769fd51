import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CORE_SCHEMA, load, mergeTag } from "js-yaml";

const root = fileURLToPath(new URL("../../", import.meta.url));
const read = (name) => readFileSync(join(root, name), "utf8");

function filesIn(folder, ending) {
  const names = readdirSync(join(root, folder)).filter((name) => name.endsWith(ending));
  return names.map((name) => join(folder, name));
}

function teamsInPage(page) {
  const text = read(page);
  return [...text.matchAll(/^ *```ya?ml\n(.*?)^ *```/gms)]
    .filter(([, yaml]) => /^ *tasks:/m.test(yaml))
    .map((block) => [`${page}:${text.slice(0, block.index).split("\n").length}`, block[1]]);
}

/** Each team in the examples and the manual, as its place and its text. */
export const TEAMS = [
  ...filesIn("docs/examples", ".yaml").map((name) => [name, read(name)]),
  ...["README.md", ...filesIn("docs", ".md")].flatMap(teamsInPage),
];

export const parse = (yaml) => load(yaml, { schema: CORE_SCHEMA.withTags(mergeTag) });

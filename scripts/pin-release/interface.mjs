import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** Each command's usage line and flags, as the help of the build in `checkout` gives them. */
export function commandsOf(checkout) {
  const help = (...words) =>
    execFileSync(process.execPath, [join(checkout, "dist/paneward.cjs"), ...words, "--help"], {
      encoding: "utf8",
    });
  const names = [...help().matchAll(/^ {2}([a-z]+) /gm)].map(([, name]) => name);
  const flagsOf = (name) =>
    [...help(name).matchAll(/^ {2}((?:-\w, )?--[\w-]+(?: <)?)/gm)].map(([, flag]) => flag);
  return Object.fromEntries(names.map((name) => [name, flagsOf(name)]));
}

/** The path of every key and every choice in the team file's JSON Schema. */
export function teamKeysOf(checkout) {
  const schema = JSON.parse(readFileSync(join(checkout, "docs/team.schema.json"), "utf8"));
  const keys = new Set();
  function visit(node, path) {
    if (typeof node !== "object" || node === null) return;
    if (node.$ref)
      return visit(
        node.$ref
          .split("/")
          .slice(1)
          .reduce((inner, key) => inner[key], schema),
        path,
      );
    for (const choice of node.enum ?? []) keys.add(`${path}=${choice}`);
    for (const inner of [...(node.anyOf ?? []), ...(node.oneOf ?? []), ...(node.allOf ?? [])])
      visit(inner, path);
    visit(node.additionalProperties, `${path}.*`);
    for (const [name, inner] of Object.entries(node.properties ?? {})) {
      keys.add(`${path}.${name}`);
      visit(inner, `${path}.${name}`);
    }
  }
  visit(schema, "");
  return [...keys].sort();
}

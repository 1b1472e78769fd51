// Writes docs/team.schema.json and src/team/input.ts from the definitions that the team file reader uses.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "tsup";
import { inputTypes } from "./team-input-types.mjs";

const root = new URL("../", import.meta.url);
const bundle = "node_modules/.cache/team-schema";

process.chdir(fileURLToPath(root));
await build({
  config: false,
  silent: true,
  entry: ["src/team/json-schema.ts"],
  format: "esm",
  outDir: bundle,
});
const { teamJsonSchema } = await import(new URL(`${bundle}/json-schema.js`, root));
const schema = teamJsonSchema();
const files = { "docs/team.schema.json": JSON.stringify(schema), "src/team/input.ts": inputTypes(schema) };
for (const [path, text] of Object.entries(files)) writeFileSync(path, text);
execFileSync("node_modules/.bin/biome", ["format", "--write", ...Object.keys(files)], { stdio: "inherit" });

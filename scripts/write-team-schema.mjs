// Writes docs/team.schema.json from the definitions that the team file reader uses.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "tsup";

const root = new URL("../", import.meta.url);
const bundle = "node_modules/.cache/team-schema";
const target = "docs/team.schema.json";

process.chdir(fileURLToPath(root));
await build({
  config: false,
  silent: true,
  entry: ["src/team/json-schema.ts"],
  format: "esm",
  outDir: bundle,
});
const { teamJsonSchema } = await import(new URL(`${bundle}/json-schema.js`, root));
writeFileSync(target, JSON.stringify(teamJsonSchema()));
execFileSync("node_modules/.bin/biome", ["format", "--write", target], { stdio: "inherit" });

// Writes docs/team.schema.json and src/team/input.ts from the definitions that the team file reader uses.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { cacheFolder, importSource } from "./import-source.mjs";
import { inputTypes } from "./team-input-types.mjs";

process.chdir(fileURLToPath(new URL("../", import.meta.url)));
const { teamJsonSchema } = await importSource(["src/team/json-schema.ts"], cacheFolder("team-schema"));
const schema = teamJsonSchema();
const files = { "docs/team.schema.json": JSON.stringify(schema), "src/team/input.ts": inputTypes(schema) };
for (const [path, text] of Object.entries(files)) writeFileSync(path, text);
execFileSync("node_modules/.bin/biome", ["format", "--write", ...Object.keys(files)], { stdio: "inherit" });

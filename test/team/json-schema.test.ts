import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { inputTypes } from "../../scripts/team-input-types.mjs";
import { teamJsonSchema } from "../../src/team/json-schema.js";

const docs = new URL("../../docs/", import.meta.url);
const read = (name) => readFileSync(new URL(name, docs), "utf8");
const published = JSON.parse(read("team.schema.json"));
const accepts = new Ajv({ allowUnionTypes: true }).compile(published);

function* propertiesOf(schema) {
  if (typeof schema !== "object" || schema === null) return;
  yield* Object.entries(schema.properties ?? {});
  for (const inner of Object.values(schema)) yield* propertiesOf(inner);
}

test("the published schema is current (npm run schema writes it)", () => {
  expect(published).toEqual(teamJsonSchema());
});

test("the input types are current (npm run schema writes them)", () => {
  const formatted = execFileSync("node_modules/.bin/biome", ["format", "--stdin-file-path=input.ts"], {
    input: inputTypes(teamJsonSchema()),
    encoding: "utf8",
  });
  expect(read("../src/team/input.ts")).toBe(formatted);
});

test("every key has a description, and is in the manual", () => {
  const manual = read("team-files.md");
  const keys = [...propertiesOf(published)];
  expect(keys.map(([key]) => key)).toContain("expireAfter");
  expect(keys.filter(([key, { description }]) => !description || !manual.includes(key))).toEqual([]);
});

test.each(readdirSync(new URL("examples/", docs)).filter((name) => name.endsWith(".yaml")))(
  "an editor accepts %s",
  (name) => {
    accepts(load(read(`examples/${name}`)));
    expect(accepts.errors).toBeNull();
  },
);

test.each([{ task: {} }, { surface: "screen" }, { concurrency: 0 }, { tasks: { a: { rnu: "x" } } }])(
  "an editor flags %j",
  (team) => {
    expect(accepts(team)).toBe(false);
  },
);

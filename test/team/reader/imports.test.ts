import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const folder = new URL("../../../src/team/reader/", import.meta.url);

test("the reader knows nothing of teams", () => {
  const knowsTeams = /from "\.\.\/(?!\.\.\/core\/)|team|task/i;
  const files = readdirSync(folder);
  expect(files).toContain("document.ts");
  expect(files.filter((name) => knowsTeams.test(readFileSync(new URL(name, folder), "utf8")))).toEqual([]);
});

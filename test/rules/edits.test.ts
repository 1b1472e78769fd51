import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { actsOfEdits } from "../../src/rules/acts.js";
import { isAllowed, placeAt, verdictOf } from "./support.js";

const root = realpathSync(mkdtempSync(join(tmpdir(), "pw-edits-")));
afterAll(() => rmSync(root, { recursive: true }));
for (const folder of ["repo/.git", "repo/app/src", "repo/app/secret", "outside/deep"])
  mkdirSync(join(root, folder), { recursive: true });
const links = { out: join(root, "outside/deep"), key: "../secret/not-there", circle: "circle" };
for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, "repo/app/src", name));

const place = { ...placeAt(join(root, "repo/app")), home: join(root, "outside") };
const edit = (...files) => actsOfEdits("Write", files, place);

test.each([
  ["src/**", "src/new/.a.js", true],
  ["./src", `${root}/repo/app/src/a.js`, true],
  ["src/*.{js,t?}", "src/a.ts", true],
  ["src/[id].js", "src/[id].js", true],
  ["src/*", "src/new/a.js", false],
  ["src/**", "src/../a.js", false],
  ["src/**", "src/out/a.js", false],
  ["src/**", "src/out/../a.js", false],
  ["src/**", "src/key", false],
  ["src/**", "src/circle", false],
  ["**", "../a.js", false],
  ["**", "~/a.js", false],
  ["**", ".claude/settings.json", false],
  [".claude/**", ".claude/settings.json", true],
  ["~/deep/*", "src/out/a.js", true],
  [`${root}/outside/**`, "src/out/a.js", true],
])("allow edit:%s on %s gives %s", (glob, file, expected) => {
  expect(isAllowed([`edit:${glob}`], edit(file))).toBe(expected);
});

test("a patch is allowed only if each of its files is", () => {
  expect(isAllowed(["edit:src/**"], edit("src/a", "b"))).toBe(false);
});

test.each([
  ["secret/**", "src/key", "denied"],
  ["secret", "@src/../SECRET/a", "denied"],
  ["src/out/*", "src/out/a", "denied"],
  ["app/secret/**", "secret/a", "denied"],
  ["**/.env", "~/deep/.env", "denied"],
  ["secret/**", "src/circle", "held"],
  ["secret/**", "src/secret/a", "free"],
  ["repo/**", "src/a", "free"],
])("deny edit:%s on %s gives %s", (glob, file, verdict) => {
  expect(verdictOf([`edit:${glob}`], edit(file))).toBe(verdict);
});

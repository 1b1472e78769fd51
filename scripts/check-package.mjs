// Checks the packed package with publint, with are-the-types-wrong, and by compiling a strict consumer.
import assert from "node:assert/strict";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT, copySources, pack, run, scratchFolder, unpackInto } from "./scratch-package.mjs";

const scratch = scratchFolder();
const tool = (name) => join(CHECKOUT, "node_modules", ".bin", name);

// Packed from a copy, so that the checkout's dist/ stays as it is for whatever is using it.
const sources = copySources(join(scratch, "sources"));
symlinkSync(join(CHECKOUT, "node_modules"), join(sources, "node_modules"));
const tarball = pack(sources, scratch);

run([tool("publint"), "--strict", tarball]);
console.log("ok: publint");
run([tool("attw"), "--profile", "esm-only", tarball]);
console.log("ok: are-the-types-wrong");

const consumer = join(scratch, "consumer");
cpSync(join(CHECKOUT, "fixtures", "consumer"), consumer, { recursive: true });
const installed = unpackInto(consumer, tarball, ["@types"]);
run([tool("tsc"), "--project", consumer]);
console.log("ok: a strict consumer compiles");

const declared = readFileSync(join(installed, "dist", "THIRD-PARTY-NOTICES.txt"), "utf8");
const bundled = run(["grep", "-rhoE", "^// .*node_modules/(@[^/]+/)?[^/]+", join(installed, "dist")]);
const names = new Set(bundled.match(/(?<=node_modules\/)(@[^/\n]+\/)?[^/\n]+$/gm));
// A minified bundle does not name its files, so the packages that the source imports are added.
const { devDependencies } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
const imported = run([
  "grep",
  "-rhoP",
  '(from |require\\(|import\\()"\\K(@[^/"]+/)?[^/"]+',
  join(CHECKOUT, "src"),
]);
for (const name of imported.split("\n"))
  if (name in devDependencies && !name.startsWith("@temporalio/")) names.add(name);
for (const name of names)
  assert.ok(name === "tsup" || declared.includes(`== ${name} `), `No notice for ${name}.`);
console.log("ok: every bundled package has its licence notice");

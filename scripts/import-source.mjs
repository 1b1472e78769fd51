import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../", import.meta.url));

/** The folder for a script's bundles, from which they find the project's packages. */
export const cacheFolder = (name) => join(ROOT, "node_modules/.cache", name);

/** The exports of these TypeScript files of the project, which Node cannot load until they are bundled. */
export async function importSource(files, outDir) {
  const { build } = await import("tsup");
  const entry = Object.fromEntries(files.map((file) => [basename(file, ".ts"), join(ROOT, file)]));
  await build({ entry, outDir, format: "esm", external: ["execa"], config: false, silent: true });
  const modules = await Promise.all(Object.keys(entry).map((name) => import(join(outDir, `${name}.js`))));
  return Object.assign({}, ...modules);
}

/** The tests' own accounts, installs and model API for the real agents. */
export const importAgentKit = (outDir) =>
  importSource(
    ["accounts", "install", "model-api"].map((name) => `test/support/agents/${name}.ts`),
    outDir,
  );

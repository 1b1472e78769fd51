import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** This package ships without its licence, which its twin for browsers has. */
const licenceFolderOf = (folder) => folder.replace(/@xterm\/headless$/, "@xterm/xterm");

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(licenceFolderOf(folder)).filter((file) =>
    /^(licen[cs]e|copying|notice)/i.test(file),
  );
  if (files.length === 0) throw new Error(`${name} is bundled, and has no licence file to ship with it.`);
  const texts = files.map((file) => readFileSync(join(licenceFolderOf(folder), file), "utf8").trim());
  return [`== ${name} ${version} (${license}) ==`, ...texts].join("\n\n");
}

/** An esbuild plugin that writes the licences of the packages bundled by all the builds that share it. */
export function licenceNotices(file) {
  const folders = new Set();
  return {
    name: "licence-notices",
    setup(build) {
      build.initialOptions.metafile = true;
      build.onEnd(({ metafile }) => {
        for (const input of Object.keys(metafile?.inputs ?? {})) {
          const [folder] = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input) ?? [];
          // tsup's shim for `import.meta.url` is generated code, like the rest of its output.
          if (folder && !folder.endsWith("/tsup")) folders.add(folder);
        }
        const notices = [...folders].sort().map(noticeOf);
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(
          file,
          `${["The files in this folder include these packages.", ...notices].join("\n\n")}\n`,
        );
      });
    },
  };
}

// Compiling a bundle takes longer than starting Node, so what V8 compiled is kept beside it, where only the code's
// owner can write.

import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import { writeWhole } from "./files.js";

const CHECKSUM_BYTES = Uint32Array.BYTES_PER_ELEMENT;

/** V8 compiles only the functions that are called. Most have been by this time after a load. */
const USED_AFTER_MS = 300;

/** V8 takes the code in a cache on trust, and crashes on damage, so the file ends in a checksum. */
function checksumOf(code: Buffer): Buffer {
  return Buffer.from(Uint32Array.of(crc32(code)).buffer);
}

function readCache(cacheFile: string): { cachedData?: Buffer } {
  try {
    const bytes = readFileSync(cacheFile);
    const cachedData = bytes.subarray(0, -CHECKSUM_BYTES);
    return checksumOf(cachedData).equals(bytes.subarray(-CHECKSUM_BYTES)) ? { cachedData } : {};
  } catch {
    return {};
  }
}

function writeCache(cacheFile: string, script: Script): void {
  try {
    const code = script.createCachedData();
    writeWhole(cacheFile, Buffer.concat([code, checksumOf(code)]), { fsync: true, mode: 0o644 });
  } catch {
    // An install that cannot be written to only starts more slowly.
  }
}

/** Each `use` of a bundle has a cache of its own. `save` is null where there is nothing to keep. */
export function compileBundle(bundle: string, use: string): { script: Script; save: (() => void) | null } {
  const { ctimeMs, uid } = statSync(bundle);
  // V8 checks no more of the source than its length, which is why the name holds the bundle's time.
  const cacheFile = `${bundle}.${use}.${process.version}-${Math.floor(ctimeMs)}.cache`;
  const script = new Script(readFileSync(bundle, "latin1"), { filename: bundle, ...readCache(cacheFile) });
  const isWanted = script.cachedDataRejected !== false && uid === process.getuid?.();
  return { script, save: isWanted ? () => writeCache(cacheFile, script) : null };
}

export function saveSoon(save: () => void): void {
  setTimeout(save, USED_AFTER_MS).unref();
}

/** Calls the function that the build has wrapped a bundle in. */
export function evaluateBundle(script: Script, load: NodeJS.Require, file: string): NodeJS.Module {
  const loaded = { exports: {} } as NodeJS.Module;
  // Cached code cannot use `import()`, so the build makes the bundle call the function that is passed here.
  script.runInThisContext()(load, file, (specifier: string) => import(specifier), loaded);
  return loaded;
}

/** Gives the exports of a bundle that the build has wrapped for this. Like `require`, it evaluates a bundle once. */
export function requireCompiled(bundle: string): unknown {
  const load = createRequire(bundle);
  const known = load.cache[bundle];
  if (known) return known.exports;
  // A cache holds only under the flags of V8 that it was made with, and the runner changes those.
  const { script, save } = compileBundle(
    bundle,
    String(process.getBuiltinModule("node:v8").cachedDataVersionTag()),
  );
  const loaded = evaluateBundle(script, load, bundle);
  load.cache[bundle] = loaded;
  if (save) saveSoon(save);
  return loaded.exports;
}

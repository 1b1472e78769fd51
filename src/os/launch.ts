#!/usr/bin/env node
import { readFileSync, statSync } from "node:fs";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import { writeWhole } from "./files.js";

// Built as NAME.cjs for each of paneward's programs, this runs NAME.bundle.cjs. Compiling a bundle takes
// longer than starting Node, so what V8 compiled is kept beside it, where only the code's owner can write.

const EXIT_USAGE = 3;
const CHECKSUM_BYTES = Uint32Array.BYTES_PER_ELEMENT;

const bundle = __filename.replace(/cjs$/, "bundle.cjs");
const { ctimeMs, uid } = statSync(bundle);
// V8 compiles only the functions that are called, so each command has a cache of its own. It checks no more
// of the source than its length, which is why the name holds the bundle's time.
const command = /^[a-z]+$/.exec(process.argv[2] ?? "")?.[0] ?? "main";
const cacheFile = `${bundle}.${command}.${process.version}-${Math.floor(ctimeMs)}.cache`;

/** V8 takes the code in a cache on trust, and crashes on damage, so the file ends in a checksum. */
function checksumOf(code: Buffer): Buffer {
  return Buffer.from(Uint32Array.of(crc32(code)).buffer);
}

function readCache(): { cachedData?: Buffer } {
  try {
    const bytes = readFileSync(cacheFile);
    const cachedData = bytes.subarray(0, -CHECKSUM_BYTES);
    return checksumOf(cachedData).equals(bytes.subarray(-CHECKSUM_BYTES)) ? { cachedData } : {};
  } catch {
    return {};
  }
}

const script = new Script(readFileSync(bundle, "latin1"), { filename: bundle, ...readCache() });

if (script.cachedDataRejected !== false && uid === process.getuid?.()) {
  process.once("exit", (code) => {
    if (code === EXIT_USAGE) return;
    // `paneward done` has its own worker ended just now, which would leave half a file each time.
    process.on("SIGTERM", () => {});
    try {
      const code = script.createCachedData();
      writeWhole(cacheFile, Buffer.concat([code, checksumOf(code)]), { fsync: true, mode: 0o644 });
    } catch {
      // An install that cannot be written to only starts more slowly.
    }
  });
}

// Cached code cannot use `import()`, so the build has it call this one.
script.runInThisContext()(require, __filename, (specifier: string) => import(specifier));

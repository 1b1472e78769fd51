import { existsSync, readFileSync, statSync } from "node:fs";
import { type JsonObject, parseObject } from "../../wire/lines.js";

/** Null unless it is a regular file that holds an object. Reading a FIFO or a device would block the runner. */
export function readSettings(file: string): JsonObject | null {
  return existsSync(file) && statSync(file).isFile() ? parseObject(readFileSync(file, "utf8")) : null;
}

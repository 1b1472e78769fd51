// A second extension, which hands pi's own modules to the first. pi offers them only to files that it compiles, and
// paneward's is compiled already.

import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { writeWhole } from "../../os/files.js";
import { findProgram } from "../../os/find-program.js";
import { programOf } from "../adapter.js";
import type { AgentAttempt } from "../host.js";
import { SDK_CHANNEL } from "./runner-tap.js";

const BUNDLED_PROGRAM = "/pi-coding-agent/dist/bundle/cli.js";

/** The space after `import` keeps the build from rewriting it as one of paneward's own. */
const extensionWith = (sdk: string): string => `const load = (name) => import (name);
export default async function (pi) {
  pi.events.emit("${SDK_CHANNEL}", await ${sdk}.catch(() => null));
}
`;

const BY_NAME = 'load("@earendil-works/pi-coding-agent").catch(() => load("@mariozechner/pi-coding-agent"))';

/** The file that exports the modules of a bundled pi, where the command names pi itself or a Node that runs it. */
function bundledSdkOf(attempt: AgentAttempt): string | null {
  const [program = "", script = ""] = programOf(attempt);
  const main = [findProgram(program, attempt.cwd, attempt.env.PATH), resolve(attempt.cwd, script)]
    .flatMap((file) => (file && existsSync(file) ? realpathSync(file) : []))
    .find((file) => file.endsWith(BUNDLED_PROGRAM));
  const sdk = main && join(dirname(main), "index.js");
  return sdk && existsSync(sdk) ? sdk : null;
}

/** Gives the extension's path. Where it can, it spares pi the loading of its compiler, a third of pi's start. */
export function writeSdkExtension(attempt: AgentAttempt): string {
  const sdk = bundledSdkOf(attempt);
  const [name, loading] = sdk
    ? ["paneward-sdk.mjs", `load(${JSON.stringify(pathToFileURL(sdk))})`]
    : ["paneward-sdk.ts", BY_NAME];
  return writeWhole(join(attempt.attemptDir, name), extensionWith(loading));
}

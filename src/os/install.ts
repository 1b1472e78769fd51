import {
  accessSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { sha256 } from "../core/digest.js";
import { quoteWord } from "../core/quote.js";
import type { Environment } from "../core/team.js";
import { HOOK_LINE_CLIENT } from "./hook-line.js";
import { copyNativeTo } from "./native.js";
import { userStateFolder } from "./user-state.js";

// A run goes on starting paneward's programs for as long as it lasts, and the install may be removed or
// upgraded meanwhile. So they are copied, once for each install. The copy is not in the run's folder or in
// /tmp, since a sandboxed agent may write to those, and its hooks run outside its sandbox.

/** The build puts every program and chunk in this one folder. */
export const INSTALL = dirname(fileURLToPath(import.meta.url));

const PROGRAM_FILES = /\.cjs$|^(pi|temporal)-.*\.js$/;
const UNUSED_FOR_MS = 30 * 24 * 60 * 60_000;

function stampOfInstall(): string {
  const stats = statSync(join(INSTALL, "paneward.bundle.cjs"), { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

const STAMP_AT_START = stampOfInstall();

/** Whether the install is still the one that this process started from. */
export function installIsIntact(): boolean {
  return stampOfInstall() === STAMP_AT_START;
}

const COMMAND_SCRIPT = `# These two slow Node's start, and a command that starts no other has no use for them.
case "$1" in note | done | hook | inbox | ask) unset NODE_OPTIONS NODE_EXTRA_CA_CERTS ;; esac
paneward_node=${quoteWord(process.execPath)}
[ -x "$paneward_node" ] || paneward_node=node
${HOOK_LINE_CLIENT}
exec "$paneward_node" "$0.cjs" "$@"
`;

/**
 * Links Temporal's SDK into the copy, because it is too large to copy. Only a run that a worker starts needs it here.
 */
function linkPeers(modules: string): void {
  const places = createRequire(import.meta.url).resolve.paths("@temporalio/client") ?? [];
  const peers = places.map((place) => join(place, "@temporalio")).find(existsSync);
  mkdirSync(modules);
  if (peers) symlinkSync(peers, join(modules, "@temporalio"));
}

function makeCopy(folder: string): void {
  const copies = dirname(folder);
  mkdirSync(copies, { recursive: true, mode: 0o700 });
  for (const other of readdirSync(copies).map((name) => join(copies, name))) {
    const usedAtMs = statSync(other, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - usedAtMs > UNUSED_FOR_MS) rmSync(other, { recursive: true, force: true });
  }
  const draft = mkdtempSync(`${folder}-`);
  try {
    // Fails early on a disk that is mounted `noexec`, from which the native library could not be loaded.
    writeFileSync(join(draft, "paneward"), COMMAND_SCRIPT, { mode: 0o700 });
    accessSync(join(draft, "paneward"), constants.X_OK);
    for (const name of readdirSync(INSTALL))
      if (PROGRAM_FILES.test(name)) copyFileSync(join(INSTALL, name), join(draft, name));
    writeFileSync(join(draft, "package.json"), '{"type": "module"}\n');
    copyNativeTo(draft);
    linkPeers(join(draft, "node_modules"));
    if (installIsIntact()) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Whether this process runs from such a copy. */
export function isLastingCopy(): boolean {
  return existsSync(join(INSTALL, "paneward"));
}

/** The folder of a copy of these programs. Where none can be made, it is the install's own. */
export function lastingFolder(env: Environment): string {
  const state = userStateFolder(env);
  if (state === null || isLastingCopy()) return INSTALL;
  const folder = join(
    state,
    "programs",
    sha256(`${INSTALL} ${STAMP_AT_START} ${process.execPath}`).slice(0, 16),
  );
  try {
    if (existsSync(folder)) utimesSync(folder, new Date(), new Date());
    else makeCopy(folder);
  } catch {
    // Another process may have made the copy first. If not, the run works for only as long as the install stays.
  }
  return existsSync(folder) ? folder : INSTALL;
}

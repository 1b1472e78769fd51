import { constants } from "node:fs";
import { constants as system } from "node:os";
import type { Environment } from "../core/team.js";
import { findProgram } from "./find-program.js";
import { libc, systemError } from "./libc.js";
import { whileMarking } from "./marks.js";
import { PLATFORM, type Platform } from "./platform.js";

const [SET_DEFAULT_SIGNALS, SET_SIGNAL_MASK] = [0x4, 0x8];
/** Enough room for any C library's spawn attributes, file actions or set of signals. */
const OPAQUE_BYTES = 512;

type Words = (string | null)[];

const initAttributes = libc<[Buffer]>("int posix_spawnattr_init(void *attributes)");
const freeAttributes = libc<[Buffer]>("int posix_spawnattr_destroy(void *attributes)");
const setFlags = libc<[Buffer, number]>("int posix_spawnattr_setflags(void *attributes, short flags)");
const setDefaults = libc<[Buffer, Buffer]>(
  "int posix_spawnattr_setsigdefault(void *attributes, void *signals)",
);
const setMask = libc<[Buffer, Buffer]>("int posix_spawnattr_setsigmask(void *attributes, void *signals)");
const initActions = libc<[Buffer]>("int posix_spawn_file_actions_init(void *actions)");
const freeActions = libc<[Buffer]>("int posix_spawn_file_actions_destroy(void *actions)");
const addCopy = libc<[Buffer, number, number]>(
  "int posix_spawn_file_actions_adddup2(void *actions, int from, int to)",
);
const addOpen = libc<[Buffer, number, string, number, number]>(
  "int posix_spawn_file_actions_addopen(void *actions, int fd, const char *path, int flags, int mode)",
);
const posixSpawn = libc<[Int32Array, string, Buffer, Buffer, Words, Words]>(
  "int posix_spawn(void *pid, const char *path, void *actions, void *attributes, const char **argv, const char **env)",
);

export interface SpawnRequest {
  argv: string[];
  /** Without it the child has this process's folder. A worker thread can give it no other. */
  cwd?: string;
  env: Environment;
  /** The descriptors to give the child, keyed by their numbers in the child. The child gets no others. */
  fds: Record<number, number | undefined>;
  /** The path of the child's controlling terminal, which is also its standard error. */
  terminal?: string | undefined;
  marker?: string | undefined;
}

function spawnHere({ argv, cwd = "/", env, fds, terminal }: SpawnRequest, platform: Platform): number {
  const [name = "", ...args] = argv;
  const path = name.startsWith("/") ? name : findProgram(name, cwd, env.PATH);
  if (path === null) throw systemError(`spawn ${name}`, system.errno.ENOENT);
  const pairs = Object.entries(env).map(([variable, value]) => `${variable}=${value}`);
  if ([...argv, ...pairs].some((text) => text.includes("\0")))
    throw new Error("An argument or a variable holds a NUL byte, which no program can be given.");

  const [pid, actions, attributes] = [
    new Int32Array(1),
    Buffer.alloc(OPAQUE_BYTES),
    Buffer.alloc(OPAQUE_BYTES),
  ];
  initActions(actions);
  initAttributes(attributes);
  try {
    for (const [to, from] of Object.entries(fds)) if (from !== undefined) addCopy(actions, from, Number(to));
    if (terminal) addOpen(actions, 2, terminal, constants.O_RDWR, 0);
    // Node ignores SIGPIPE and SIGXFSZ, and a child would inherit that.
    setDefaults(attributes, Buffer.alloc(OPAQUE_BYTES, 0xff));
    setMask(attributes, Buffer.alloc(OPAQUE_BYTES));
    setFlags(attributes, SET_DEFAULT_SIGNALS | SET_SIGNAL_MASK | platform.newSessionFlag);
    const start = (file: string, words: string[]): number =>
      posixSpawn(pid, file, actions, attributes, [...words, null], [...pairs, null]);
    let errno = start(path, argv);
    // A script with no `#!` line goes to the shell, as it does from `execvp`.
    if (errno === system.errno.ENOEXEC) errno = start("/bin/sh", ["sh", path, ...args]);
    if (errno !== 0) throw systemError(`spawn ${name}`, errno);
    return pid[0] as number;
  } finally {
    freeActions(actions);
    freeAttributes(attributes);
  }
}

/** Starts a process in a session of its own, and gives its pid. The caller must wait for it: see `Children`. */
export function spawnProcess(request: SpawnRequest, platform: Platform = PLATFORM): number {
  const { argv, terminal, marker = null } = request;
  // If `posix_spawn` cannot give the child its terminal, a shell opens the terminal. The first terminal that a
  // session's leader opens becomes the session's controlling terminal.
  const byShell =
    terminal && !platform.spawnTakesTerminal
      ? { argv: ["/bin/sh", "-c", 'exec "$@" 2<>"$0"', terminal, ...argv], terminal: undefined }
      : {};
  const start = (): number => whileMarking(marker, () => spawnHere({ ...request, ...byShell }, platform));
  if (request.cwd === undefined) return start();
  // This process changes its own folder for the spawn. The oldest C library that Node runs on has no file action for
  // changing the child's folder.
  const before = process.cwd();
  process.chdir(request.cwd);
  try {
    return start();
  } finally {
    process.chdir(before);
  }
}

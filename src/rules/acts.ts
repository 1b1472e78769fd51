import { createRequire } from "node:module";
import { resolve } from "node:path";
import { type Acts, anyActs } from "../core/rules/acts.js";
import type { Command } from "../core/team.js";
import { ownProgram } from "../os/own-programs.js";
import { absolutePath, editOf, type Place } from "./edits.js";
import type { Reading, readCommand } from "./shell/reader.js";

/** A longer command is not parsed, and is treated as able to do anything. */
const LONGEST_COMMAND = 256 * 1024;

/** Each `cd` may double the folders that a line can be in. After this many, its folder counts as unknown. */
const MOST_MOVES = 4;

function bundledReader(command: Command): Reading {
  const loaded = createRequire(import.meta.url)(ownProgram("shell-reader.cjs")[1]);
  return (loaded as { readCommand: typeof readCommand }).readCommand(command);
}

/** A `cd` may or may not have happened before a write, so a relative path is taken from each folder. */
function editsOf({ writes, moves }: Reading, place: Place): Acts["edits"] {
  const folders = new Set([place.cwd]);
  for (const move of moves.slice(0, MOST_MOVES))
    for (const cwd of [...folders])
      if (move !== null) folders.add(resolve(absolutePath(move, { ...place, cwd })));
  const isLost = moves.includes(null) || moves.length > MOST_MOVES;
  return [...new Set(writes)].flatMap((file) => {
    if (file === null) return [null];
    if (!isRelative(file)) return [editOf(file, place)];
    return [...[...folders].map((cwd) => editOf(file, { ...place, cwd })), ...(isLost ? [null] : [])];
  });
}

function isRelative(file: string | null): boolean {
  return !/^~?\//.test(file ?? "");
}

/** What shell commands do. `tool` is the agent's tool that runs them. */
export function actsOfCommands(
  tool: string | null,
  commands: Command[],
  place: Place,
  read: typeof readCommand = bundledReader,
): Acts {
  if (commands.flat().join(" ").length > LONGEST_COMMAND) return anyActs(tool);
  const acts: Acts = { tool, commands: [], edits: [], opaque: false };
  for (const reading of commands.map((command) => read(command))) {
    const before = acts.commands.length;
    for (const command of reading.commands) {
      const { startedBy } = command;
      acts.commands.push(startedBy === undefined ? command : { ...command, startedBy: startedBy + before });
    }
    acts.edits = acts.edits.concat(editsOf(reading, place));
    acts.opaque ||= reading.opaque || (reading.moves.length > 0 && reading.writes.some(isRelative));
  }
  return acts;
}

/** The acts of a tool that edits `files`. With no files, the tool does nothing that rules can describe. */
export function actsOfEdits(tool: string, files: string[], place: Place): Acts {
  // An agent may drop a leading `@` or `file://`, and may take `..` out of a path before it follows the links.
  const meant = files.flatMap((file) => {
    const bare = file.replace(/^@|^file:\/\//, "");
    return [file, bare, ...(bare.includes("..") ? [resolve(absolutePath(bare, place))] : [])];
  });
  return { tool, commands: [], edits: [...new Set(meant)].map((file) => editOf(file, place)), opaque: false };
}

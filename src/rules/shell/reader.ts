// This file is built as a bundle of its own, together with the shell parser.

import { type Command, forEachChild, parse, type Redirect, type SyntaxNode, type Word } from "unbash";
import { anyCommand, isKnown, literal, type SimpleCommand } from "../../core/rules/acts.js";
import type { Command as ShellCommand } from "../../core/team.js";
import { hidesCommands, isOpaque, isScriptVariable } from "./constructs.js";
import { type Launch, launcherOf } from "./launchers.js";
import { textOf, textOfArgument } from "./words.js";

/** All that a shell command may do, on any of its branches. */
export interface Reading {
  commands: SimpleCommand[];
  /** The files that its redirections write to, as typed. Null for a file that is not known. */
  writes: (string | null)[];
  /** The folders that the command changes to, in order. Null for a folder that is not known. */
  moves: (string | null)[];
  opaque: boolean;
}

interface Scope {
  reading: Reading;
  isPosix: boolean;
  /** How many launchers, such as `env` or `sh -c`, this command is nested in. */
  depth: number;
}

const DEEPEST = 12;
const DEEPEST_SYNTAX = 100;
const MOST_MOVES = 16;

function addUnknown({ reading }: Scope): void {
  reading.commands.push(anyCommand());
  reading.writes.push(null);
  reading.opaque = true;
}

/** The shell expands only a `~` that is not quoted. */
function pathOf(word: Word): string | null {
  const text = textOf(word);
  if (!isKnown(text)) return null;
  if (!text.startsWith("~")) return text;
  return word.text.startsWith("~/") ? text : null;
}

function addRedirect({ operator, target }: Redirect, { reading }: Scope): void {
  if (target?.parts?.length === 1 && target.parts[0]?.type === "ProcessSubstitution") return;
  const path = target ? pathOf(target) : null;
  if (/^\/dev\/(null|stdout|stderr|fd\/[12])$/.test(path ?? "")) return;
  if (operator.endsWith("&") && /^(\d+-?|-)$/.test(path ?? "")) return;
  // bash opens a connection for `/dev/tcp/HOST/PORT`, and zsh takes `>!` for an operator.
  if (path === null || /^\/dev\/(tcp|udp)\/|^[!=]/.test(path)) reading.opaque = true;
  if (operator.includes(">")) reading.writes.push(path);
}

/** The text of the here-document that is a command's only input, if it is known. */
function inputOf({ redirects }: Command): string | null {
  const [only, ...others] = redirects.filter(({ operator }) => operator.startsWith("<"));
  if (only?.type !== "HereDoc" || others.length > 0 || only.descriptor) return null;
  const isAsWritten = only.delimiter?.quoted || !/[$`\\]/.test(only.body.text);
  return isAsWritten && only.operator === "<<" ? only.body.text : null;
}

function addLaunch(
  launch: Launch,
  starter: SimpleCommand,
  place: number,
  stdin: string | null,
  scope: Scope,
): void {
  const startedBy = starter.passesOn ? starter.startedBy : place;
  switch (launch.is) {
    case "command": {
      const settings = [...(starter.passesOn ? starter.settings : []), ...(launch.settings ?? [])];
      addCommand(
        { settings, words: launch.words, ...(startedBy !== undefined && { startedBy }) },
        stdin,
        scope,
      );
      break;
    }
    case "script-file":
      scope.reading.commands.push({ settings: starter.settings, words: launch.words, passesOn: true });
      break;
    case "script":
    case "stdin": {
      const text = launch.is === "script" ? launch.text : stdin;
      if (starter.passesOn && starter.settings.length > 0)
        scope.reading.commands.push({ settings: starter.settings, words: [] });
      if (text === null) addUnknown(scope);
      else addScript(text, { ...scope, isPosix: scope.isPosix || (launch.isPosix ?? false) });
      // A command in the script could itself read from stdin, and the shell would then go on from the middle of a line.
      if (launch.is === "stdin") scope.reading.opaque = true;
      break;
    }
    default:
      addUnknown(scope);
  }
}

function addCommand(command: SimpleCommand, stdin: string | null, scope: Scope): void {
  const { reading, depth } = scope;
  const { passesOn, moves, launches } = launcherOf(command.words);
  const starter = passesOn ? { ...command, passesOn } : command;
  const place = reading.commands.push(starter) - 1;
  const [program = "", folder = "", ...more] = command.words;
  const isPlainMove = program === "cd" && isKnown(folder) && /^[^-]/.test(folder) && more.length === 0;
  if (moves) reading.moves.push(isPlainMove && reading.moves.length < MOST_MOVES ? folder : null);
  for (const launch of launches)
    addLaunch(depth < DEEPEST ? launch : { is: "unknown" }, starter, place, stdin, {
      ...scope,
      depth: depth + 1,
    });
}

function addSimpleCommand(node: Command, scope: Scope): void {
  const assignments = node.prefix.filter((part) => part.type === "Assignment");
  const words = node.name ? [textOf(node.name), ...node.args.map(textOfArgument)] : [];
  const settings = assignments.filter(({ name }) => node.name || !isScriptVariable(name)).map(textOfArgument);
  // zsh replaces `=git` with the program's path.
  if (words[0]?.startsWith("=")) addUnknown(scope);
  if (words.length + settings.length > 0) addCommand({ settings, words }, inputOf(node), scope);
}

function visit(node: SyntaxNode, scope: Scope, level = 0): void {
  if (level > DEEPEST_SYNTAX) throw new RangeError("The command is nested too deeply.");
  if (hidesCommands(node, scope.isPosix)) addUnknown(scope);
  // The agent's shell is not known, so only syntax that every shell reads alike can be allowed.
  if (isOpaque(node) || hidesCommands(node, true)) scope.reading.opaque = true;
  if (node.type === "Command") addSimpleCommand(node, scope);
  if (node.type === "Redirect") addRedirect(node, scope);
  forEachChild(node, (child) => visit(child, scope, level + 1));
}

function addScript(text: string, scope: Scope): void {
  try {
    visit(parse(text), scope);
  } catch (error) {
    // A stack overflow in the parser is a RangeError too.
    if (!(error instanceof RangeError)) throw error;
    addUnknown(scope);
  }
}

/** Reads a line for a shell, or an argv. */
export function readCommand(command: ShellCommand): Reading {
  const scope: Scope = {
    reading: { commands: [], writes: [], moves: [], opaque: false },
    isPosix: false,
    depth: 0,
  };
  if (typeof command !== "string") addCommand({ settings: [], words: command.map(literal) }, null, scope);
  // bash drops a NUL from its input, which joins the text on either side.
  else if (command.includes("\0")) addUnknown(scope);
  else addScript(command, scope);
  return scope.reading;
}

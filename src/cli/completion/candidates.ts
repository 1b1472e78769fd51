import { PanewardError } from "../../core/errors.js";
import { APPROVAL_MODES } from "../../core/team.js";
import { findRun } from "../../journal/find-run.js";
import { findStateFolder, runFolder, runIdsIn, type Whereabouts } from "../../journal/state-folder.js";
import { type CommandSpec, nameOf, type OptionSpec, optionsOf } from "../command-spec.js";

import type { Candidate, Line } from "./line.js";
import { SCRIPTS } from "./scripts.js";

/** The shared options, which may also come before the command. */
const SHARED = optionsOf({ scope: "run" } as CommandSpec);

/** Tab must answer at once, so it reads no more runs than this. */
const RECENT_RUNS = 20;

/** What the finished words of a line say. */
interface Reading {
  commands: CommandSpec[];
  command: CommandSpec | undefined;
  args: string[];
  values: Map<string, string>;
  /** The option whose value comes next. */
  wanting: OptionSpec | undefined;
}

const longFlag = ({ flags }: OptionSpec): string => /--[\w-]+/.exec(flags)?.[0] ?? flags;
const plain = (words: Iterable<string>): Candidate[] => [...words].map((word) => ({ word, help: "" }));

/** An option whose value is optional does not take a following option as its value. */
const isValueOf = ({ flags }: OptionSpec, word: string): boolean =>
  !flags.includes("[") || !word.startsWith("-");

function read(commands: CommandSpec[], words: string[]): Reading {
  const reading: Reading = { commands, command: undefined, args: [], values: new Map(), wanting: undefined };
  for (const word of words.flatMap(splitFlag)) {
    const { command, wanting } = reading;
    reading.wanting = undefined;
    if (wanting && isValueOf(wanting, word)) reading.values.set(longFlag(wanting), word);
    else if (word.startsWith("-")) {
      const options = command ? optionsOf(command) : SHARED;
      reading.wanting = options.find((option) => longFlag(option) === word && option.flags.includes(" "));
    } else {
      if (reading.args.length === 0) reading.command = commands.find((spec) => nameOf(spec) === word);
      reading.args.push(word);
    }
  }
  return reading;
}

function splitFlag(word: string): string[] {
  return /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? [word];
}

async function taskIds({ command, args, values }: Reading, where: Whereabouts): Promise<Candidate[]> {
  if (command?.scope === "task" && !values.has("--run")) {
    const { taskIdsOf } = await import("../../journal/find-task.js");
    const stateDir = findStateFolder(where);
    const recent = runIdsIn(stateDir).slice(0, RECENT_RUNS);
    return plain(new Set(recent.flatMap((id) => taskIdsOf(runFolder(stateDir, id)))));
  }
  if (command?.scope !== "run" && command?.scope !== "task") {
    const team = await (await import("../../team/load.js")).loadTeamFile(args[1], where);
    return plain(team.tasks.map(({ id }) => id));
  }
  const { RunStore } = await import("../../journal/store.js");
  const { tasks, groups } = new RunStore(
    findRun({ ...where, runId: values.get("--run"), live: command.prefersLive }),
  ).status();
  return [...groups.filter((group) => group.tasks?.length), ...tasks].map(({ id, status }) => ({
    word: id,
    help: status,
  }));
}

/** The values for an argument or an option, by the name that it has in the command table. */
async function valuesFor(
  name: string,
  reading: Reading,
  caller: Whereabouts,
): Promise<Candidate[] | "files"> {
  const where = { ...caller, stateDir: reading.values.get("--state-dir") };
  if (reading.wanting?.choices) return plain(reading.wanting.choices);
  if (reading.wanting && ["--run", "--reuse"].includes(longFlag(reading.wanting)))
    return plain(runIdsIn(findStateFolder(where)));
  if (name === "task") return taskIds(reading, where);
  if (name === "mode") return plain([...APPROVAL_MODES, "default"]);
  if (name === "shell") return plain(Object.keys(SCRIPTS));
  return ["file", "path", "dir", "folder"].includes(name) ? "files" : [];
}

async function allFor(reading: Reading, current: string, where: Whereabouts): Promise<Candidate[] | "files"> {
  const { command, args, wanting } = reading;
  if (wanting && isValueOf(wanting, current))
    return valuesFor(/<(\w+)/.exec(wanting.flags)?.[1] ?? "", reading, where);
  if (current.startsWith("-")) {
    const extra = command ? [] : [{ flags: "--version", help: "print the version" }];
    const options = [
      ...(command ? optionsOf(command) : SHARED),
      ...extra,
      { flags: "--help", help: "show help" },
    ];
    return options.map((option) => ({ word: longFlag(option), help: option.help }));
  }
  if (args.length === 0 || args.join() === "help")
    return reading.commands.map((spec) => ({ word: nameOf(spec), help: spec.summary }));
  const names = command?.usage.split(" ") ?? [];
  const name = names[args.length] ?? names.find((word) => word.includes("..."));
  return valuesFor(name?.replace(/\W/g, "") ?? "", reading, where);
}

/** What the word at the cursor could become, or `files` to leave it to the shell. */
export async function candidatesFor(
  commands: CommandSpec[],
  { words, current }: Line,
  where: Whereabouts,
): Promise<Candidate[] | "files"> {
  const [flag = "", value] = splitFlag(current);
  const prefix = value === undefined ? "" : `${flag}=`;
  try {
    const all = await allFor(read(commands, prefix ? [...words, flag] : words), value ?? current, where);
    if (all === "files") return all;
    return all
      .map(({ word, help }) => ({ word: prefix + word, help }))
      .filter(({ word }) => word.startsWith(current));
  } catch (error) {
    // With no run or no team file there is nothing to offer, and an error message would disturb the shell's prompt.
    if (error instanceof PanewardError) return [];
    throw error;
  }
}

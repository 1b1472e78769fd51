import * as z from "zod/mini";

// No argument can hold a NUL, and text that holds one of the other two is taken to be unknown there.

/** In a word: text that is known only when the command runs. */
export const SOME_TEXT = "\0";
/** The same, where the shell may make any number of words of it. */
export const SOME_WORDS = "\x01";
/** Between two words, when a command is matched as one text. */
export const GAP = "\x02";

export function isKnown(word: string): boolean {
  return !word.includes(SOME_TEXT) && !word.includes(SOME_WORDS);
}

/** Text that stands for itself, as a part of a word. */
export function literal(text: string): string {
  return text.replaceAll(GAP, SOME_TEXT);
}

const command = () =>
  z.object({
    /** Its `NAME=value` prefixes. */
    settings: z.array(z.string()),
    words: z.array(z.string()),
    /** It needs no allow rule, since it only starts another command of the list, as `env` does. */
    passesOn: z.optional(z.boolean()),
    /** The place in the list of the command that starts it, as `sudo` does. */
    startedBy: z.optional(z.int()),
  });

const edit = () =>
  z.object({
    /** The resolved path: from the task's folder if it is in there, from the home folder, and from the root. */
    paths: z.array(z.string()),
    /** Other paths by which a deny rule may mean the file. */
    aliases: z.array(z.string()),
    /** The parts of its path that a glob must spell out, such as `.git`. */
    guarded: z.array(z.string()),
  });

export const acts = () =>
  z.object({
    tool: z.nullable(z.string()),
    commands: z.array(command()),
    /** Null stands for a file that is known only when the command runs. */
    edits: z.array(z.nullable(edit())),
    /** It may do more than these lists say, so no rule on commands or files allows it. */
    opaque: z.boolean(),
  });

/** What a call does, in the terms that rules are written in. */
export type Acts = z.infer<ReturnType<typeof acts>>;
export type SimpleCommand = Acts["commands"][number];
export type FileEdit = NonNullable<Acts["edits"][number]>;

/** A command of which nothing is known. */
export function anyCommand(): SimpleCommand {
  return { settings: [], words: [SOME_WORDS] };
}

/** What a call may do that could not be read. */
export function anyActs(tool: string | null): Acts {
  return { tool, commands: [anyCommand()], edits: [null], opaque: true };
}

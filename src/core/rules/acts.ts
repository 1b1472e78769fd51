import * as z from "zod/mini";

// These three control characters are marks. No argument can hold a NUL.
// Where a command's own text holds one of the other two, that part of the text is treated as unknown.

/** Marks a part of a word that is known only when the command runs. */
export const SOME_TEXT = "\0";
/** Like `SOME_TEXT`, where the shell may expand the unknown part to any number of words. */
export const SOME_WORDS = "\x01";
/** Between two words, when a command is matched as one text. */
export const GAP = "\x02";

export function isKnown(word: string): boolean {
  return !word.includes(SOME_TEXT) && !word.includes(SOME_WORDS);
}

/** Literal text as a part of a word. A `GAP` character in the text must not split the word. */
export function literal(text: string): string {
  return text.replaceAll(GAP, SOME_TEXT);
}

const command = () =>
  z.object({
    /** The command's `NAME=value` prefixes. */
    settings: z.array(z.string()),
    words: z.array(z.string()),
    /** The command needs no allow rule, because it only starts another command in the list, as `env` does. */
    passesOn: z.optional(z.boolean()),
    /** The index of the command that starts this command, as `sudo` does. */
    startedBy: z.optional(z.int()),
  });

const edit = () =>
  z.object({
    /**
     * Spellings of the resolved path: from the task's folder or the home folder if the file is there, and from the
     * root.
     */
    paths: z.array(z.string()),
    /** Other paths by which a deny rule may mean the file. */
    aliases: z.array(z.string()),
    /** The parts of the path that an allow rule's glob must spell out, such as `.git`. */
    guarded: z.array(z.string()),
  });

export const acts = () =>
  z.object({
    tool: z.nullable(z.string()),
    commands: z.array(command()),
    /** Null stands for a file that is known only when the command runs. */
    edits: z.array(z.nullable(edit())),
    /** The call may do more than these lists say, so no rule on commands or files can allow the call. */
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

/** The acts of a call that could not be parsed: any command, and an edit of any file. */
export function anyActs(tool: string | null): Acts {
  return { tool, commands: [anyCommand()], edits: [null], opaque: true };
}

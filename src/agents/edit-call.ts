import * as z from "zod/mini";
import { parseObject } from "../wire/lines.js";
import { AGENTS } from "./registry.js";

export interface Replacement {
  before: string;
  after: string;
  everywhere: boolean;
}

export type Edit =
  | { is: "replacements"; file: string; replacements: Replacement[] }
  | { is: "content"; file: string; content: string }
  | { is: "patch"; text: string };

// The schemas are strict, because a diff that ignored an unknown field would show less than the call does.

function replacementIn(fields: unknown): Replacement | null {
  const text = z.string();
  const { data } = z
    .union([
      z.strictObject({ old_string: text, new_string: text, replace_all: z.optional(z.boolean()) }),
      z.strictObject({ oldText: text, newText: text }),
    ])
    .safeParse(fields);
  if (!data) return null;
  return "oldText" in data
    ? { before: data.oldText, after: data.newText, everywhere: false }
    : { before: data.old_string, after: data.new_string, everywhere: data.replace_all ?? false };
}

function changeOf(file: string, fields: Record<string, unknown>): Edit | null {
  const whole = z.strictObject({ content: z.string() }).safeParse(fields).data;
  if (whole) return { is: "content", file, content: whole.content };
  const listed = z.strictObject({ edits: z.array(z.unknown()) }).safeParse(fields).data?.edits ?? [fields];
  const replacements = listed.map(replacementIn);
  return replacements.every((one) => one !== null) ? { is: "replacements", file, replacements } : null;
}

/** What a held call does to files, given its recorded input: the tool's name, a space, and JSON. */
export function editIn(callInput: string): Edit | null {
  const [, tool = "", json = ""] = /^(\S+) (\{.*)$/s.exec(callInput) ?? [];
  const input = parseObject(json);
  if (!input || !Object.values(AGENTS).some(({ tools }) => tools.editedFiles({ tool, input }).length > 0))
    return null;
  const patch = z.strictObject({ command: z.string() }).safeParse(input).data;
  if (patch) return { is: "patch", text: patch.command };
  const { ["file_path" in input ? "file_path" : "path"]: file, ...fields } = input;
  return typeof file === "string" ? changeOf(file, fields) : null;
}

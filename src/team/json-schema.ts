import * as z from "zod/mini";
import { team } from "./team-keys.js";

/** The team file's JSON Schema, for editors. It has each key's usual spelling, though the reader accepts more. */
export function teamJsonSchema(): Record<string, unknown> {
  const { $schema, ...body } = z.toJSONSchema(team.schema(), { target: "draft-7", io: "input" });
  return {
    $schema,
    title: "paneward team",
    description: "The tasks that paneward runs, and what each needs.",
    ...body,
    patternProperties: { "^x-": { description: "Ignored: a place for YAML anchors." } },
  };
}

import * as z from "zod/mini";
import { formatBytes } from "../core/limits.js";
import type { Command, Environment } from "../core/team.js";
import { ATTEMPT_VARIABLES, MARKERS_VARIABLE } from "../core/worker-variables.js";
import { type Field, listOf, nonEmpty, refine } from "./field.js";
import { recordOf } from "./mapping.js";
import { expandHome, resolvePath } from "./paths.js";
import { quoted } from "./reader/reporter.js";
import { isEmpty } from "./reader/value.js";
import { text, words } from "./scalars.js";

/** Linux refuses to start a program with an argument or a variable longer than this. */
const ARGUMENT_BYTES = 128 * 1024;

const VARIABLE_NAME = /^[A-Za-z_][A-Za-z0-9_]*$/;

function passable(field: Field<string>): Field<string> {
  return refine(field, (typed, value, name, { problems }) => {
    if (Buffer.byteLength(typed) < ARGUMENT_BYTES) return typed;
    const message = `${name} is over the system's limit of ${formatBytes(ARGUMENT_BYTES)} for one argument.`;
    return problems.add(value.line, message, "Put the text in a file, and give the file's path.");
  });
}

const passableText = passable(text);
const script = passable(words);

const argument: Field<string> = {
  schema: text.schema,
  read(value, name, reading) {
    // YAML reads an unquoted placeholder, as in `[tool, {promptFile}]`, as a mapping with one empty key.
    const [only, second] = value.kind === "mapping" ? value.entries : [];
    if (only && !second && only.value.kind === "scalar" && isEmpty(only.value)) return `{${only.key}}`;
    return passableText.read(value, name, reading);
  },
};

export const argumentList: Field<string[]> = refine(listOf(argument), (list, value, name, { problems }) => {
  if (value.kind !== "scalar" || !/\s/.test(value.text)) return list;
  const message = `${name} is one piece of text with spaces, which could be one argument or several.`;
  return problems.add(value.line, message, "Write a list with an item for each argument: [--flag, value]");
});

const argv = refine(nonEmpty(listOf(argument)), ([program = "", ...rest], value, name, reading) => {
  if (/^[^-]/.test(program)) return [expandHome(program, reading.env), ...rest];
  return reading.problems.add(
    value.line,
    `${name} is a list, so it must start with a program, not ${quoted(program)}.`,
    'Start with the program, as in [npm, test]. Put a shell command that starts with "[" in quotes.',
  );
});

export const command: Field<Command> = {
  schema: () => z.union([script.schema(), z.boolean(), z.array(text.schema()).check(z.minLength(1))]),
  read(value, name, reading) {
    if (value.kind === "list") return argv.read(value, name, reading);
    // YAML reads `True` as a boolean too, but the program is called `true`.
    if (value.kind === "scalar" && typeof value.data === "boolean") return String(value.data);
    return script.read(value, name, reading);
  },
};

/** A command that runs in other folders than the team's. A relative path to the program in an argv is made absolute. */
export const sharedCommand: Field<Command> = refine(command, (given, _value, _name, { baseDir, env }) => {
  if (typeof given === "string" || !given[0]?.includes("/")) return given;
  return given.with(0, resolvePath(given[0], baseDir, env));
});

/** A program that takes `-c`, and the flags that go before `-c`. */
export const shell: Field<string[]> = {
  schema: () => z.union([words.schema(), z.array(text.schema()).check(z.minLength(1))]),
  read(value, name, reading) {
    const given = argv.read(value, name, reading);
    const [program = "", ...flags] = given ?? [];
    if (/\s[-+{]/.test(program) || flags.includes("-c")) {
      const message = `${name} must be a program, or a list of a program and its flags. paneward adds -c.`;
      return reading.problems.add(value.line, message, "Write bash, or [bash, -euo, pipefail].");
    }
    const isPath = program.includes("/");
    return given && [isPath ? resolvePath(program, reading.baseDir, reading.env) : program, ...flags];
  },
};

export const path: Field<string> = {
  ...refine(words, (typed, _value, _name, { baseDir, env }) => resolvePath(typed, baseDir, env)),
  isPath: true,
};

const variable = refine(passableText, (typed, value, _name, { env }) => {
  if (isEmpty(value)) return "";
  return typed.startsWith("~/") ? expandHome(typed, env) : typed;
});

export const variables: Field<Environment> = recordOf(variable, "NAME: value", (name) => {
  if (ATTEMPT_VARIABLES.test(name) || name === MARKERS_VARIABLE) {
    return { fault: "is set by paneward itself", remedy: "Remove it, or choose another name." };
  }
  if (VARIABLE_NAME.test(name)) return null;
  return {
    fault: "is not a variable's name",
    remedy: 'Use letters, digits and "_", with no digit first, and write each as NAME: value.',
  };
});

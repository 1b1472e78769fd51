import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { usageError } from "../core/errors.js";
import { harmlessLine } from "../core/plain-text.js";
import { didYouMean } from "../core/suggest.js";
import { type CommandSpec, nameOf, type OptionSpec, optionsOf } from "./command-spec.js";
import { changedVariables, requireExactArguments } from "./exact-text.js";
import { EXIT, type Invocation, warn } from "./invocation.js";
import { COMMAND_GROUPS } from "./table/index.js";

const FIRST_STEPS = `
New here? Try \`paneward agent claude\` or \`paneward demo\`, and then \`paneward init\` in a project.
\`paneward COMMAND --help\` has a command's options and an example.`;

/** For each command, the names that other tools use for it. */
const SYNONYMS = {
  run: ["start", "up"],
  cancel: ["stop", "kill", "down", "abort"],
  retry: ["restart", "rerun"],
  status: ["ps", "show"],
  list: ["ls", "runs"],
  watch: ["top", "dashboard", "ui"],
  logs: ["tail"],
  validate: ["check", "lint"],
  deny: ["reject"],
  gc: ["clean", "prune"],
};

function unknownCommand(typed: string, names: string[]): Error {
  const [meant = typed] = Object.entries(SYNONYMS).find(([, words]) => words.includes(typed)) ?? [];
  return usageError(
    "bad_usage",
    `There is no command "${typed}".${didYouMean(meant, names)}`,
    "paneward --help",
  );
}

function badUsage({ code, message }: CommanderError, spec: CommandSpec | undefined): Error {
  const fault =
    code === "commander.help"
      ? "Name a command"
      : unhide(message).replace(/^error: (.)/, (_, first) => first.toUpperCase());
  const sentences = [fault.replace(/\n\((.*)\)/, ". $1").replace(/([^.?])$/, "$1.")];
  if (code === "commander.unknownOption" && spec?.usage.includes("...") && !message.includes("Did you mean"))
    sentences.push(spec.strayOption ?? "If it is part of the text or the command, put -- before that.");
  return usageError("bad_usage", sentences.join(" "), `paneward ${spec ? `${nameOf(spec)} ` : ""}--help`);
}

/**
 * No flag holds a space, so `- an item` is text. A NUL in front hides its dash from the parser. No real argument can
 * hold a NUL.
 */
const hideDash = (word: string): string => word.replace(/^(?=-[^=\s]*\s)/, "\0");
const unhide = (word: string): string => word.replace("\0", "");

function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    throw usageError("cwd_missing", "The current folder has been removed.", "Change to another with cd.");
  }
}

function parseValue({ kind, choices }: OptionSpec, text: string, earlier: unknown): unknown {
  if (kind === "list") return [...((earlier as string[] | undefined) ?? []), text];
  if (kind === "count" && !/^[1-9]\d*$/.test(text))
    throw new InvalidArgumentError("Give a whole number from 1 up.");
  if (!choices) return kind === "count" ? Number(text) : text;
  if (choices.includes(text.toLowerCase())) return text.toLowerCase();
  throw new InvalidArgumentError(`Choose from: ${choices.join(", ")}.${didYouMean(text, choices)}`);
}

function define(program: Command, heading: string, spec: CommandSpec): Command {
  const command = program.command(spec.usage).description(spec.summary).helpGroup(heading);
  for (const option of optionsOf(spec)) {
    const help = option.choices ? `${option.help}: ${option.choices.join(", ")}` : option.help;
    const defined = new Option(option.flags, help);
    command.addOption(
      defined.required
        ? defined.argParser((text, earlier) => parseValue(option, unhide(text), earlier))
        : defined,
    );
  }
  return command.addHelpText(
    "after",
    `\nExample:\n${spec.examples.map((example) => `  paneward ${example}`).join("\n")}`,
  );
}

/** Parses the command line, runs the command and gives its exit code. */
export async function runProgram(
  words: string[],
  given: Pick<Invocation, "env" | "spares">,
): Promise<number> {
  let exitCode: number = EXIT.success;
  const program = new Command("paneward")
    .description(manifest.description)
    .version(manifest.version, "-V, --version", "print the version")
    .helpOption("-h, --help", "show this help")
    .helpCommand(false)
    .addHelpText("after", FIRST_STEPS)
    // Without this, `exec node --version` would print paneward's version.
    .enablePositionalOptions()
    .exitOverride()
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace("[options]", "").trim()}`,
    })
    .configureOutput({ outputError: () => {} });
  const specs = Object.entries(COMMAND_GROUPS).flatMap(([heading, group]) =>
    group.map((spec) => ({ heading, spec })),
  );

  // The shared options may also come before the command.
  const at = words.findIndex(
    (word, index) => !word.startsWith("-") && !["--run", "--state-dir"].includes(words[index - 1] ?? ""),
  );
  const ordered = at > 0 ? [words[at] as string, ...words.slice(0, at), ...words.slice(at + 1)] : words;
  const asksForHelp = ordered.length === 0 || ordered[0] === "help";
  const line = asksForHelp ? [...ordered.filter((word) => word !== "help"), "--help"] : ordered;
  const [name = ""] = line;
  const names = specs.map(({ spec }) => nameOf(spec));
  const named = specs[names.indexOf(name)];
  if (!named && !name.startsWith("-")) throw unknownCommand(name, names);

  // Defining a command takes time, and only the general help needs them all.
  for (const { heading, spec } of named ? [named] : specs) {
    const command = define(program, heading, spec);
    command.action(async () => {
      const invocation = {
        args: command.args.map(unhide),
        afterDashes: words.includes("--") ? words.length - 1 - words.indexOf("--") : 0,
        options: command.opts(),
        cwd: currentFolder(),
        commands: specs.map((entry) => entry.spec),
        ...given,
      };
      if (spec.startsCommands) {
        requireExactArguments(invocation.args);
        const changed = changedVariables(given.env).join(", ");
        if (changed)
          warn(
            harmlessLine(
              `paneward: these variables are not UTF-8, and commands get them changed: ${changed}`,
            ),
          );
      }
      exitCode = await (await spec.load()).default(invocation as Invocation<never>);
    });
  }

  try {
    await program.parseAsync(line.map(hideDash), { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return EXIT.success;
    throw badUsage(error, named?.spec);
  }
  return exitCode;
}

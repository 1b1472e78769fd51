import type { CommandModule } from "./invocation.js";

export interface OptionSpec {
  /** As in `--attempt <n>`. */
  flags: string;
  help: string;
  choices?: readonly string[];
  /** `count` is a whole number from 1 up; `list` may be given more than once. */
  kind?: "count" | "list";
}

export interface CommandSpec {
  /** The name and the arguments, as in `logs <task>`. */
  usage: string;
  summary: string;
  examples: string[];
  options?: OptionSpec[];
  /** The hint to show for an unknown option, which may have been meant for a command among the arguments. */
  strayOption?: string;
  /** The command passes its arguments or its variables on to other programs. */
  startsCommands?: true;
  /**
   * Which shared options the command takes. `run` and `task` take `--run` and `--state-dir`, and `folder` takes only
   * `--state-dir`. A `task` command finds its run by the task's name.
   */
  scope?: "run" | "task" | "folder";
  /** With no `--run`, the command prefers a live run to a later run that has ended. */
  prefersLive?: true;
  /** Each command is loaded on use, so none pays for another's imports. */
  load(): Promise<CommandModule>;
}

function runOption({ prefersLive }: CommandSpec): OptionSpec {
  const otherwise = prefersLive ? "else the live one, else the latest" : "else the latest";
  return { flags: "--run <id>", help: `which run (default: a worker's own, ${otherwise})` };
}

export function nameOf({ usage }: CommandSpec): string {
  return usage.split(" ", 1)[0] ?? usage;
}

/** A command's own options, and those that commands share. */
export function optionsOf(spec: CommandSpec): OptionSpec[] {
  const { options = [], scope } = spec;
  return [
    ...options,
    ...(scope === "run" ? [runOption(spec)] : []),
    ...(scope === "task"
      ? [{ flags: "--run <id>", help: "which run (default: the latest that has such a task)" }]
      : []),
    ...(scope ? [{ flags: "--state-dir <dir>", help: "where runs are stored (default: .paneward)" }] : []),
    { flags: "--json", help: "print one JSON document" },
  ];
}

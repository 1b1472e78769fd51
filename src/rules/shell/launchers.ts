import { isKnown, SOME_TEXT, SOME_WORDS } from "../../core/rules/acts.js";

/** What a program starts with its arguments. */
export type Launch =
  | { is: "command"; words: string[]; settings?: string[] }
  /** `isPosix` is set where the shell may be one that lacks bash's syntax. */
  | { is: "script"; text: string; isPosix?: boolean }
  | { is: "script-file"; words: string[] }
  | { is: "stdin"; isPosix: boolean }
  | { is: "unknown" };

export interface Launcher {
  /** The program adds nothing to the command that it starts, and so needs no allow rule. */
  passesOn: boolean;
  /** The program may change the working folder, for itself or for the command that it starts. */
  moves?: boolean;
  launches: Launch[];
}

type Reader = (args: string[]) => Launcher;

const UNKNOWN: Launcher = { passesOn: false, launches: [{ is: "unknown" }] };
const NOTHING: Launcher = { passesOn: false, launches: [] };

interface Syntax {
  /**
   * `flags` matches options with no value, and `valued` those that take one.
   * After any other option, it is unknown where the command starts.
   */
  flags?: RegExp;
  valued?: RegExp;
  /** How many arguments come between the options and the command. */
  operands?: number;
  takesSettings?: boolean;
}

function split(args: string[], { flags, valued, operands = 0, takesSettings }: Syntax) {
  let at = 0;
  for (; args[at]?.startsWith("-") && args[at] !== "--"; at++) {
    const option = args[at] ?? "";
    if (valued?.test(option)) at++;
    else if (!flags?.test(option) && !valued?.test(/^(--[\w-]+(?==)|-\w)/.exec(option)?.[0] ?? ""))
      return null;
  }
  const options = args.slice(0, at);
  at += operands + (args[at] === "--" ? 1 : 0);
  const settings: string[] = [];
  for (; takesSettings && /^\w+=/.test(args[at] ?? ""); at++) settings.push(args[at] ?? "");
  if (args.slice(0, at).some((word) => word.includes(SOME_WORDS))) return null;
  return { options, settings, words: args.slice(at) };
}

/**
 * Reads a program whose last arguments are a command. The program only passes the command on if all its options match
 * `plain`. `moving` matches the options that change the working folder.
 */
function prefix(syntax: Syntax, plain: RegExp | null, moving?: RegExp): Reader {
  return (args) => {
    const { options = [], settings = [], words } = split(args, syntax) ?? {};
    if (!words) return UNKNOWN;
    if (words.length === 0) return NOTHING;
    return {
      passesOn: plain !== null && options.every((option) => plain.test(option)),
      moves: options.some((option) => moving?.test(option)),
      launches: [{ is: "command", words, settings }],
    };
  };
}

const ANY = /^/;
const NONE = /^$/;

function script(words: string[], isPosix = false): Launch {
  const text = words.join(" ");
  return isKnown(text) ? { is: "script", text, isPosix } : { is: "unknown" };
}

function isStream(file: string): boolean {
  return !isKnown(file.slice(file.lastIndexOf("/") + 1)) || /^\/(dev|proc)\//.test(file);
}

function shell(isPosix: boolean): Reader {
  return (args) => {
    const syntax = { flags: /^(-[a-np-zA-NP-Z]+|--(login|norc|noprofile|posix))$/, valued: /^-[a-z]*o$/ };
    if (args.length === 1 && args[0] === "--version") return NOTHING;
    const { options = [], words } = split(args, syntax) ?? {};
    if (!words || /^[+-]/.test(words[0] ?? "")) return UNKNOWN;
    const has = (letter: string): boolean =>
      options.some((word) => /^-\w/.test(word) && word.includes(letter));
    const passesOn = options.every((option) => /^(-[celuxo]+|pipefail|errexit|nounset)$/.test(option));
    if (has("c")) return { passesOn, launches: [script(words.slice(0, 1), isPosix)] };
    if (has("s") || words.length === 0) return { passesOn, launches: [{ is: "stdin", isPosix }] };
    return isStream(words[0] ?? "") ? UNKNOWN : { passesOn: false, launches: [{ is: "script-file", words }] };
  };
}

const source: Reader = (words) =>
  isStream(words[0] ?? "")
    ? UNKNOWN
    : { passesOn: false, moves: true, launches: [{ is: "script-file", words }] };

const xargs: Reader = (args) => {
  const syntax = {
    flags: /^(-[0rtpxo]+|--(null|no-run-if-empty|verbose))$/,
    valued: /^(-[adEILnPs]|--(arg-file|delimiter|max-args|max-procs|max-chars))$/,
  };
  const { options = [], words } = split(args, syntax) ?? {};
  if (!words) return UNKNOWN;
  const at = options.findLastIndex((option) => option.startsWith("-I"));
  const mark = at === -1 ? "" : options[at]?.slice(2) || (options[at + 1] ?? "");
  if (!isKnown(mark)) return UNKNOWN;
  const filled = mark ? words.map((word) => word.replaceAll(mark, SOME_TEXT)) : [...words, SOME_WORDS];
  return words.length === 0 ? NOTHING : { passesOn: false, launches: [{ is: "command", words: filled }] };
};

const find: Reader = (args) => {
  const launches: Launch[] = [];
  let words: string[] | null = null;
  for (const word of args) {
    if (word.includes(SOME_WORDS)) return UNKNOWN;
    if (words === null) {
      if (!/^-(exec|ok)(dir)?$/.test(word)) continue;
      words = [];
      launches.push({ is: "command", words });
    } else if (word === ";" || (word === "+" && words.at(-1) === SOME_TEXT)) words = null;
    else words.push(word.replaceAll("{}", SOME_TEXT));
  }
  return { passesOn: false, moves: args.some((word) => /^-(exec|ok)dir$/.test(word)), launches };
};

const sudo = prefix(
  {
    flags: /^(-[AbEHknPS]+|--(preserve-env(=.*)?|non-interactive|set-home))$/,
    valued: /^(-[CDgpTu]|--(user|group|chdir|prompt))$/,
    takesSettings: true,
  },
  null,
  /^(-D|--chdir)/,
);

const command = prefix({ flags: /^-p$/ }, NONE);

const READERS = new Map<string, Reader>([
  ...["sh", "dash", "ash", "ksh"].map((name) => [name, shell(true)] as const),
  ...["bash", "zsh"].map((name) => [name, shell(false)] as const),
  ...["builtin", "nohup", "noglob", "nocorrect"].map((name) => [name, prefix({}, NONE)] as const),
  ["command", (args) => (/^-[vV]$/.test(args[0] ?? "") ? NOTHING : command(args))],
  ["exec", prefix({ flags: /^-[cl]+$/, valued: /^-a$/ }, NONE)],
  ["time", prefix({ flags: /^-[pva]$/, valued: /^(-[fo]|--format|--output)$/ }, /^-[pv]$/)],
  ["nice", prefix({ flags: /^-\d+$/, valued: /^(-n|--adjustment)$/ }, ANY)],
  ["stdbuf", prefix({ valued: /^(-[ioe]|--(input|output|error))$/ }, ANY)],
  [
    "timeout",
    prefix(
      {
        flags: /^(-v|--(foreground|preserve-status))$/,
        valued: /^(-[ks]|--kill-after|--signal)$/,
        operands: 1,
      },
      ANY,
    ),
  ],
  [
    "env",
    prefix(
      { flags: /^(-i?|--ignore-environment)$/, valued: /^(-[uC]|--unset|--chdir)$/, takesSettings: true },
      NONE,
      /^(-C|--chdir)/,
    ),
  ],
  ["setsid", prefix({ flags: /^(-[cfw]+|--(ctty|fork|wait))$/ }, null)],
  ["busybox", prefix({}, null)],
  ["sudo", sudo],
  ["doas", sudo],
  ["xargs", xargs],
  ["find", find],
  ["eval", (args) => ({ passesOn: true, launches: [script(args[0] === "--" ? args.slice(1) : args)] })],
  ["trap", (args) => ({ passesOn: false, launches: [script([args[args[0] === "--" ? 1 : 0] ?? ""])] })],
  ["alias", (args) => (args.some((word) => word.includes("=") || !isKnown(word)) ? UNKNOWN : NOTHING)],
  ["source", source],
  [".", source],
  ...["cd", "pushd", "popd"].map((name) => [name, () => ({ ...NOTHING, moves: true })] as const),
  [
    "paneward",
    (args) =>
      args[0] === "add" && args.includes("--")
        ? { passesOn: false, launches: [{ is: "command", words: args.slice(args.indexOf("--") + 1) }] }
        : NOTHING,
  ],
]);

/** What a command starts, for the programs that are known to start others. */
export function launcherOf([program = "", ...args]: string[]): Launcher {
  const launcher = READERS.get(program.slice(program.lastIndexOf("/") + 1))?.(args) ?? NOTHING;
  // A file in the project can have a launcher's name, so only a bare name or a path in /bin or /usr/bin is trusted.
  return /^((\/usr)?\/bin\/)?[^/]+$/.test(program) ? launcher : { ...launcher, passesOn: false };
}

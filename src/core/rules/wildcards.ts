import { GAP, SOME_TEXT, SOME_WORDS } from "./acts.js";

// Wildcards are matched without regular expressions.
// A regular expression with several wildcards can take hours over a long command, and would block the runner.

/** Whether a list fits a pattern in which some items stand for any run of items. */
function fitsList<P, T>(
  pattern: ArrayLike<P>,
  items: ArrayLike<T>,
  isRun: (part: P) => boolean,
  fitsOne: (part: P, item: T) => boolean,
): boolean {
  let [at, run, runEnd] = [0, -1, 0];
  for (let index = 0; index < items.length; ) {
    const part = pattern[at];
    if (part !== undefined && isRun(part)) [run, runEnd] = [at++, index];
    else if (part !== undefined && fitsOne(part, items[index] as T)) [at, index] = [at + 1, index + 1];
    else if (run === -1) return false;
    else [at, index] = [run + 1, ++runEnd];
  }
  while (at < pattern.length && isRun(pattern[at] as P)) at++;
  return at === pattern.length;
}

const isStar = (character: string): boolean => character === "*";

/** Whether the text fits the pattern for every value of its unknown parts. Only a `*` fits an unknown part. */
export function fits(pattern: string, text: string): boolean {
  return fitsList(pattern, text, isStar, (one, other) => one === other);
}

/** Whether the text fits for some value of its unknown parts. */
export function mayFit(pattern: string, text: string): boolean {
  // Which beginnings of the pattern fit the text so far.
  let reached = Array.from({ length: pattern.length + 1 }, (_, at) => at === 0);
  const spread = (passes: (part: string) => boolean): void => {
    for (let at = 0; at < pattern.length; at++)
      reached[at + 1] ||= !!reached[at] && passes(pattern.charAt(at));
  };
  spread(isStar);
  for (let index = 0; index < text.length && reached.includes(true); index++) {
    const [character, before] = [text.charAt(index), reached];
    if (character === SOME_WORDS || character === SOME_TEXT) {
      spread((part) => character === SOME_WORDS || part !== GAP);
      continue;
    }
    // Unknown words may expand to no word at all, and then the gap beside them vanishes too.
    const mayVanish = character === GAP && (text[index - 1] === SOME_WORDS || text[index + 1] === SOME_WORDS);
    reached = before.map(
      (was, at) =>
        (was && (mayVanish || pattern[at] === "*")) || (!!before[at - 1] && pattern[at - 1] === character),
    );
    spread(isStar);
  }
  return reached[pattern.length] ?? false;
}

function withoutBraces(glob: string): string[] {
  const [, before, choices, after] = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(glob) ?? [];
  return choices?.split(",").flatMap((choice) => withoutBraces(`${before}${choice}${after}`)) ?? [glob];
}

function rootOf(path: string): string {
  return /^(~(?=\/|$)|\/)/.exec(path)?.[0] ?? "";
}

/** A glob whose last part has no wildcard may name a folder, and then covers all that is in it. */
export function fitsGlob(glob: string, path: string): boolean {
  const fitsName = (part: string, name: string): boolean =>
    fitsList([...part], [...name], isStar, (one, other) => one === "?" || one === other);
  const namesIn = (text: string): string[] => text.split("/").filter((name) => name !== "" && name !== ".");
  return withoutBraces(glob).some((plain) => {
    const parts = namesIn(/[*?][^/]*$/.test(plain) ? plain : `${plain}/**`);
    return (
      rootOf(plain) === rootOf(path) && fitsList(parts, namesIn(path), (part) => part === "**", fitsName)
    );
  });
}

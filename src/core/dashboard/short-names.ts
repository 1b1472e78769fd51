/** Matches a word and the punctuation after it. A capital starts a new word, and a long word counts as several. */
const WORDS = /\p{Lu}?[\p{Ll}\p{Lo}\p{M}\p{N}]{1,12}[^\p{L}\p{N}]*|.[^\p{L}\p{N}]*/gsu;

function sharedLength(name: string, other: string): number {
  let length = 0;
  while (length < name.length && name[length] === other[length]) length++;
  return length;
}

/** The indexes of the words where `name` first differs from each of the other names. */
function tellingWords(words: string[], name: string, names: string[]): Set<number> {
  const wordAt = words.flatMap((word, index): number[] => Array(word.length).fill(index));
  const others = names.filter((other) => other !== name);
  return new Set(others.map((other) => wordAt[sharedLength(name, other)] ?? words.length - 1));
}

/**
 * Shortens `name` until it fits, by leaving out words that it shares with the other names.
 * The words that tell the names apart are kept.
 */
export function shortName(name: string, names: string[], fits: (text: string) => boolean): string {
  if (fits(name)) return name;
  const words = name.match(WORDS) ?? [];
  const telling = tellingWords(words, name, names);
  const shared = [...words.keys()].filter((index) => index < Math.max(...telling) && !telling.has(index));
  // The first word says most about what a task does, so it is the last to be left out.
  const order = shared[0] === 0 ? [...shared.slice(1), 0] : shared;
  let short = name;
  for (const count of order.keys()) {
    const gone = order.slice(0, count + 1);
    short = words
      .map((word, index) => (gone.includes(index) ? (gone.includes(index - 1) ? "" : "…") : word))
      .join("");
    if (fits(short)) break;
  }
  return short;
}

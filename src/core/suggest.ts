/** The edit distance between two words. Swapping two neighbouring letters counts as one edit. */
function distance(a: string, b: string): number {
  let beforeLast: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(
        (last[j] ?? 0) + 1,
        (row[j - 1] ?? 0) + 1,
        (last[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? (beforeLast[j - 2] ?? Infinity) + 1 : Infinity,
      );
    }
    [beforeLast, last] = [last, row];
  }
  return last[b.length] ?? 0;
}

/** The known word that `typed` was most likely meant to be, if any is near. */
export function closest(typed: string, known: Iterable<string>): string | null {
  const wanted = typed.toLowerCase();
  let best: string | null = null;
  let bestDistance = Math.min(3, Math.max(1, Math.floor(wanted.length / 3))) + 1;
  for (const word of known) {
    if (Math.abs(word.length - wanted.length) >= bestDistance) continue;
    const edits = distance(wanted, word.toLowerCase());
    if (edits < bestDistance) [best, bestDistance] = [word, edits];
  }
  return best;
}

const SHORTEST_PART = 3;

/** The only word that contains `typed`, as when a person gives the end of a run's id. */
function onlyHolder(typed: string, words: string[]): string | null {
  const part = typed.toLowerCase();
  const [first = null, second] = words.filter((word) => word.toLowerCase().includes(part));
  return part.length >= SHORTEST_PART && second === undefined ? first : null;
}

/** ` Did you mean "x"?` with its leading space, or nothing. */
export function didYouMean(typed: string, known: Iterable<string>): string {
  const words = [...known];
  const word = closest(typed, words) ?? onlyHolder(typed, words);
  return word === null ? "" : ` Did you mean "${word}"?`;
}

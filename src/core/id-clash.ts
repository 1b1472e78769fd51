/** Folds case and Unicode form. Two ids with the same result would share one folder on macOS. */
export function foldId(id: string): string {
  return id.normalize("NFD").toUpperCase().toLowerCase();
}

/** A cheap first test, so that nearly no id of a large run has to be folded. */
function mayClash(a: string, b: string): boolean {
  for (let back = 1; back <= a.length && back <= b.length; back++) {
    const [x, y] = [a.charCodeAt(a.length - back), b.charCodeAt(b.length - back)];
    if (x > 0x7f || y > 0x7f) return true;
    if ((x | 0x20) !== (y | 0x20)) return false;
  }
  return a.length === b.length;
}

export function idsClash(a: string, b: string): boolean {
  return mayClash(a, b) && foldId(a) === foldId(b);
}

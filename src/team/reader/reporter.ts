/** What a kind of document is called in messages, and how large one may be. */
export interface DocumentKind {
  noun: string;
  mostBytes: number;
  mostEntries: number;
  /** What the entries of its largest mapping are. */
  entriesNoun: string;
  remedies: { tooManyEntries: string; tooManyAliases: string };
}

/** Whoever has a document read, and is told what is wrong with it. */
export interface Reporter {
  readonly kind: DocumentKind;
  add(line: number | null, message: string, remedy: string): undefined;
  /** For a problem that leaves nothing more to read. */
  stop(line: number | null, message: string, remedy: string, code?: string): never;
  suggest(typed: string, known: Iterable<string>): string;
}

const LONGEST_QUOTE = 130;

/** The user's text in quotes, cut short when it is long. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

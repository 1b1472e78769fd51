/** What a kind of document is called in messages, and how large one may be. */
export interface DocumentKind {
  noun: string;
  mostBytes: number;
  mostEntries: number;
  /** What messages call the entries of the document's largest mapping. It is a plural noun. */
  entriesNoun: string;
  remedies: { tooManyEntries: string; tooManyAliases: string };
}

/** Receives the problems that are found while a document is read. */
export interface Reporter {
  readonly kind: DocumentKind;
  add(line: number | null, message: string, remedy: string): undefined;
  /** Reports a problem after which nothing more can be read, and throws. */
  stop(line: number | null, message: string, remedy: string, code?: string): never;
  suggest(typed: string, known: Iterable<string>): string;
}

const LONGEST_QUOTE = 130;

/** The user's text in quotes, cut short when it is long. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

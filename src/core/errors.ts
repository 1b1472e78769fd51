/** What went wrong and what to do about it. A remedy holds a command to paste where there is one. */
export interface Problem {
  code: string;
  message: string;
  remedy: string;
}

/** `usage` means bad input or configuration, with nothing started; anything else is `refused`. */
export type ErrorKind = "usage" | "refused";

export class PanewardError extends Error implements Problem {
  override readonly name = "PanewardError";
  readonly code: string;
  readonly remedy: string;
  readonly kind: ErrorKind;

  constructor(code: string, details: { message: string; remedy: string; kind?: ErrorKind; cause?: unknown }) {
    super(details.message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    this.remedy = details.remedy;
    this.kind = details.kind ?? "refused";
  }

  /** Each of paneward's bundles has its own copy of this class, and an error may pass from one to another. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    const isOurs = value instanceof Error && value.name === "PanewardError";
    // biome-ignore lint/complexity/noThisInStatic: `this` is the subclass that is asked about
    return this === PanewardError ? isOurs : Function.prototype[Symbol.hasInstance].call(this, value);
  }

  toJSON(): Problem {
    return { code: this.code, message: this.message, remedy: this.remedy };
  }
}

export function usageError(code: string, message: string, remedy: string): PanewardError {
  return new PanewardError(code, { message, remedy, kind: "usage" });
}

export function refusal(code: string, message: string, remedy: string): PanewardError {
  return new PanewardError(code, { message, remedy });
}

export function messageOf(error: unknown): string {
  try {
    return String((error as { message?: unknown } | null)?.message ?? error);
  } catch {
    // A third-party provider may throw anything, and `String` throws on an object with no prototype.
    return "an error that cannot be shown";
  }
}

/** The `code` of a system error, such as `ENOENT`, or of a PanewardError. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}

/** An error for a fault in paneward itself. Going on could only repeat the fault, so the error stops the run. */
export function brokenInvariant(what: string): PanewardError {
  return refusal(
    "broken_invariant",
    `${what}. That is a fault in paneward.`,
    "Please report it, with the run's events.jsonl and diagnostics.log.",
  );
}

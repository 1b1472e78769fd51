import { PanewardError, type Problem } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import { quoteCommand } from "../core/quote.js";
import { didYouMean } from "../core/suggest.js";
import type { DocumentKind, Reporter } from "./reader/reporter.js";

/** One thing that is wrong with a team. `file` and `line` are null for a team that was given as an object. */
export interface TeamProblem {
  file: string | null;
  line: number | null;
  message: string;
  remedy: string;
}

const MOST_LISTED = 100;
const MOST_SUGGESTIONS = 20;

const TEAM: DocumentKind = {
  noun: "team",
  mostBytes: LIMITS.teamFileBytes,
  mostEntries: LIMITS.tasks,
  entriesNoun: "tasks",
  remedies: {
    tooManyEntries: "Split it into several teams, or let each task do more.",
    tooManyAliases: "Nest fewer aliases, and put what tasks share in defaults.",
  },
};

function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cf}\u2028\u2029]/gu,
    (character) => `\\u${(character.codePointAt(0) ?? 0).toString(16).padStart(4, "0")}`,
  );
}

export function describeProblem({ file, line, message, remedy }: TeamProblem): string {
  const place = file === null ? "" : `${printable(file)}${line === null ? "" : `:${line}`}: `;
  return `${place}${message}\n  Fix: ${remedy}`;
}

function listProblems(problems: readonly TeamProblem[]): string {
  const lines = problems.slice(0, MOST_LISTED).map(describeProblem);
  if (problems.length > MOST_LISTED) lines.push(`… and ${problems.length - MOST_LISTED} more problems.`);
  return lines.join("\n");
}

function summarize(problems: readonly TeamProblem[]): { message: string; remedy: string } {
  const [first] = problems;
  if (first?.file) {
    return { message: listProblems(problems), remedy: quoteCommand(["paneward", "validate", first.file]) };
  }
  if (first && problems.length === 1) return { message: first.message, remedy: first.remedy };
  return { message: listProblems(problems), remedy: "Make each fix that is listed, and try again." };
}

/** A team that cannot run, with everything that is wrong with it. */
export class TeamError extends PanewardError {
  readonly problems: TeamProblem[];

  constructor(problems: TeamProblem[], code = "invalid_team") {
    const safe = problems.map((problem) => ({
      ...problem,
      message: printable(problem.message),
      remedy: printable(problem.remedy),
    }));
    super(code, { ...summarize(safe), kind: "usage" });
    this.problems = safe;
  }

  override toJSON(): Problem & { problems: TeamProblem[] } {
    return { ...super.toJSON(), problems: this.problems };
  }
}

/** Collects the problems found while one team is read, so that they are all reported at once. */
export class Problems implements Reporter {
  readonly kind = TEAM;
  readonly #file: string | null;
  readonly #found = new Map<string, TeamProblem>();
  #suggestions = 0;

  constructor(file: string | null) {
    this.#file = file;
  }

  get count(): number {
    return this.#found.size;
  }

  /** A mistake in `defaults` is found again for each task, and is recorded only once. */
  add(line: number | null, message: string, remedy: string): undefined {
    this.#found.set(`${line} ${message}`, { file: this.#file, line, message, remedy });
  }

  stop(line: number | null, message: string, remedy: string, code?: string): never {
    this.add(line, message, remedy);
    throw this.#toError(code);
  }

  /** Each suggestion searches every known word, so only the first few problems get a suggestion. */
  suggest(typed: string, known: Iterable<string>): string {
    return this.#suggestions++ < MOST_SUGGESTIONS ? didYouMean(typed, known) : "";
  }

  throwIfAny(): void {
    if (this.count > 0) throw this.#toError();
  }

  #toError(code?: string): TeamError {
    return new TeamError(
      [...this.#found.values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)),
      code,
    );
  }
}

import { refine } from "./field.js";
import { trimmed } from "./scalars.js";

/** What `git check-ref-format --branch` refuses. */
const BAD_BRANCH = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/[/.]|^[-/.]|[/.]$|\.lock(\/|$)|^(HEAD|@)$/u;

export const branchName = refine(trimmed, (typed, value, name, { problems }) =>
  BAD_BRANCH.test(typed)
    ? problems.add(
        value.line,
        `${name} is not a name that git takes for a branch.`,
        "Use a name such as fix/login.",
      )
    : typed,
);

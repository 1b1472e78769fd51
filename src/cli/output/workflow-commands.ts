import type { Environment } from "../../core/team.js";

/** Whether GitHub's runner reads what this process prints. False inside a worker, whose output goes to a log. */
export const isOnActions = (env: Partial<Environment>): boolean =>
  env.GITHUB_ACTIONS === "true" && !env.PANEWARD_TOKEN;

/**
 * Escapes workflow commands. GitHub's runner obeys a line that starts with `::` after any white space, and obeys `##[`
 * anywhere in a line.
 */
export function defuse(text: string): string {
  return text.replace(/^((?:[^\S\n\r\u2028\u2029]|\x85)*)::/gm, "$1\\::").replaceAll("##[", "##\\[");
}

/** In JSON, `##[` can occur only inside a string, where the escape leaves the meaning unchanged. */
export const defuseJson = (json: string): string => json.replaceAll("##[", "##\\u005b");

/** `title` must be one line. */
export const startGroup = (title: string): string => `::group::${defuse(title).replaceAll("%", "%25")}\n`;
export const END_GROUP = "::endgroup::\n";

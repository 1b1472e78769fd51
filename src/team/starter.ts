import { basename } from "node:path";
import { findSteps, type Step } from "./project/index.js";

/** Text as a YAML scalar. It is quoted unless YAML would read the bare text unchanged. */
function scalar(text: string): string {
  const isPlain =
    /^[a-z(.][ -~]*$/.test(text) && !/: | #|[: ]$|^(true|false|null|\.(\d|inf|nan).*)$/i.test(text);
  return isPlain ? text : JSON.stringify(text);
}

function taskLines({ id, run, cwd, needs, watches }: Step): string[] {
  const keys = [
    ...(cwd ? [`cwd: ${scalar(cwd.startsWith("~") ? `./${cwd}` : cwd)}`] : []),
    ...(needs ? [`needs: ${needs}`] : []),
    ...(watches ? ['env: { CI: "true" } # Or it would wait for changes.'] : []),
  ];
  if (keys.length === 0) return [`  ${id}: ${scalar(run)}`];
  return [`  ${id}:`, ...[`run: ${scalar(run)}`, ...keys].map((line) => `    ${line}`)];
}

/** The agent's task is commented out. A first `paneward run` should not spend money on a prompt that nobody wrote. */
function agentTaskLines(agents: readonly string[]): string[] {
  const hasAgent = agents.length > 0;
  return [
    hasAgent
      ? "  # A task for a coding agent, in a git worktree and branch of its own. Uncomment it to use it."
      : "  # No coding agent (such as claude, codex or gemini) is on your PATH. Install one, and uncomment this task.",
    "  # improve:",
    ...(hasAgent ? [] : ["  #   agent: claude"]),
    "  #   prompt: Find the least tested part of this project, add tests for it, and commit them.",
    "  #   worktree: true",
  ];
}

/** A commented team file for the project in `folder`, using the agents that are installed. */
export function starterTeam(folder: string, agents: readonly string[]): string {
  const name = basename(folder).replace(/[\p{C}\s]+/gu, " ");
  const order = agents.length > 1 ? ", tried in this order" : "";
  return [
    "# Run this team with `paneward run`, and check it with `paneward validate`.",
    `name: ${JSON.stringify(name)}`,
    "",
    "concurrency: 4 # Tasks at once.",
    "surface: auto # Panes in the multiplexer that you are in, else headless.",
    "",
    "defaults: # For every task that they suit.",
    "  timeout: 30m",
    ...(agents.length > 0 ? [`  agent: [${agents.join(", ")}] # Found on your PATH${order}.`] : []),
    "",
    "tasks: # Each starts as soon as the tasks that it needs have succeeded.",
    ...findSteps(folder).flatMap(taskLines),
    "",
    ...agentTaskLines(agents),
    "",
  ].join("\n");
}

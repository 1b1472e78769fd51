import { wordFor } from "./members.js";
import { fillScript, placeholderPattern } from "./placeholders.js";
import type { Command, Member, TaskSpec } from "./team.js";

export const ITEM_VARIABLE = "PANEWARD_ITEM";

const PLACEHOLDER = placeholderPattern(["item"]);

export const mentionsItem = (text: string): boolean => new RegExp(PLACEHOLDER).test(text);

// The replacement is a function, because `$&` in a replacement string would be read as a pattern.
const fillText = (text: string, item: string): string =>
  text.replace(new RegExp(PLACEHOLDER, "g"), () => item);

/** A shell script gets the item through a variable. That includes the script in an argv such as `sh -c SCRIPT`. */
function fillCommand(command: Command, item: string): Command {
  const asScript = (script: string): string => fillScript(script, { item: ITEM_VARIABLE });
  if (typeof command === "string") return asScript(command);
  const shell = command.findIndex((word) => /(^|\/)(ba|da|z|k|a)?sh$/.test(word));
  const flag = shell < 0 ? -1 : command.findIndex((word, at) => at > shell && /^-[a-z]*c[a-z]*$/.test(word));
  return command.map((word, at) => (flag >= 0 && at === flag + 1 ? asScript(word) : fillText(word, item)));
}

function fillWork(work: TaskSpec["work"], item: string): TaskSpec["work"] {
  if (work.kind === "command") return { ...work, run: fillCommand(work.run, item) };
  const filled = (args: string[]): string[] => args.map((arg) => fillText(arg, item));
  if (work.kind === "agent") return { ...work, prompt: fillText(work.prompt, item), args: filled(work.args) };
  const { prompt, run, agent } = work;
  return {
    ...work,
    prompt: prompt && fillText(prompt, item),
    run: run && fillCommand(run, item),
    agent: agent && { ...agent, args: filled(agent.args) },
  };
}

/** The definition of a group's task for one item. `partnerOf` comes from `partnersFor`. */
export function memberSpec(
  { each, ...group }: TaskSpec,
  { id, item }: Member,
  partnerOf: (id: string) => string,
): TaskSpec {
  const { followUp, worktree, check } = group;
  const variables = Object.entries(group.env).map(([name, value]) => [name, fillText(value, item)]);
  return {
    ...group,
    id,
    member: { group: group.id, item, ...(each && "from" in each.source && each.source) },
    work: fillWork(group.work, item),
    needs: group.needs.map(partnerOf),
    followUp: followUp?.runId === null ? { ...followUp, taskId: partnerOf(followUp.taskId) } : followUp,
    cwd: fillText(group.cwd, item),
    env: { ...Object.fromEntries(variables), [ITEM_VARIABLE]: item },
    ...(check && { check: { ...check, run: fillCommand(check.run, item) } }),
    worktree: worktree && {
      ...worktree,
      from: worktree.from && partnerOf(worktree.from),
      ...(worktree.base && { base: fillText(worktree.base, item) }),
      ...(worktree.branch && { branch: fillText(worktree.branch, wordFor(item)) }),
      ...(worktree.copy && { copy: worktree.copy.map((pattern) => fillText(pattern, item)) }),
      ...(worktree.setup && { setup: fillCommand(worktree.setup, item) }),
    },
  };
}

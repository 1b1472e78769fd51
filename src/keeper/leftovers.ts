import type { ProcessInfo, ProcessTable } from "../os/table.js";

const MOST_NAMED = 10;

const nameOf = ({ name, pid }: ProcessInfo): string => `${name} (${pid})`;

export function survivorsOf(left: ProcessInfo[]): { survived?: true; warning?: string } {
  const warning = `These processes could not be ended: ${left.map(nameOf).join(", ")}.`;
  return left.length === 0 ? {} : { survived: true, warning };
}

/**
 * Names the processes that a finished worker has left running. These do not count: the worker's first process, a
 * paneward command such as `paneward done` with the shells that wait for it, and the helpers of an agent's UI.
 */
export function leftoversAmong(
  members: ProcessInfo[],
  worker: { pid: number; isAgent: boolean },
  table: ProcessTable,
): string[] {
  const byPid = new Map(members.map((member) => [member.pid, member]));
  const lineOf = (member: ProcessInfo | undefined): ProcessInfo[] => {
    const line = new Set(member ? [member] : []);
    for (const { parent } of line) if (byPid.has(parent)) line.add(byPid.get(parent) as ProcessInfo);
    return [...line];
  };
  const isOurs = ({ pid, name }: ProcessInfo): boolean => {
    const argv = table.argv(pid);
    // A process that is exiting has no arguments left, and `paneward done` exits at just this moment.
    if (argv.length === 0) return /^node|^MainThread$/.test(name);
    return argv.some((word) => /(^|\/)paneward(\.cjs)?$/.test(word));
  };
  const own = new Set(members.filter(isOurs).flatMap(lineOf));
  const isPartOfWorker = (member: ProcessInfo): boolean =>
    (worker.isAgent ? lineOf(member) : [member]).some(({ pid }) => pid === worker.pid);
  const names = members.filter((member) => !own.has(member) && !isPartOfWorker(member)).map(nameOf);
  const more = names.length - MOST_NAMED;
  return more > 0 ? [...names.slice(0, MOST_NAMED), `${more} more`] : names;
}

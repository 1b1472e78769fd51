import type { Environment } from "../core/team.js";
import { systemTable } from "../os/identity.js";
import type { ProcessInfo } from "../os/table.js";
import type { SurfaceKind } from "./kind.js";
import { SURFACES, type SurfaceName } from "./registry.js";

type Kind = SurfaceKind<SurfaceName>;

export interface Detection {
  kind: SurfaceName | null;
  /** A sentence that says how the multiplexer was detected. */
  reason: string;
}

const namedIn = (env: Environment): Kind[] => SURFACES.filter((kind) => kind.isInside(env));
const panesOf = (kinds: readonly Kind[]): string[] => kinds.map(({ name }) => `a ${name} pane`);

/** The multiplexer that process `pid` is in, given its environment. If multiplexers are nested, the innermost. */
export function detectMultiplexer(env: Environment, pid: number): Detection {
  const [kind, another] = namedIn(env);
  if (another) return innerMultiplexer(env, pid, systemTable().all());
  if (kind) return { kind: kind.name, reason: `${kind.sign} is set, so this is a ${kind.name} pane.` };
  return { kind: null, reason: `The environment names neither ${panesOf(SURFACES).join(" nor ")}.` };
}

/**
 * Finds the innermost of nested multiplexers. Each leaks its variables into the others, so the variables cannot tell.
 */
export function innerMultiplexer(env: Environment, pid: number, processes: ProcessInfo[]): Detection {
  const kinds = namedIn(env);
  const names = kinds.map(({ name }) => name).join(" and ");
  const inner = (kind: Kind | undefined, clue: string): Detection =>
    kind
      ? { kind: kind.name, reason: `${names} are nested, and ${kind.name} is the inner one: ${clue}.` }
      : { kind: null, reason: `${names} are nested, and this terminal is a pane of none of them.` };

  const byPid = new Map(processes.map((row) => [row.pid, row]));
  const lineage = new Set<ProcessInfo>();
  for (let row = byPid.get(pid); row && !lineage.has(row); row = byPid.get(row.parent)) lineage.add(row);
  for (const ancestor of [...lineage].slice(1)) {
    const nearest = kinds.find((kind) => kind.isCallersServer(ancestor, env));
    if (nearest) return inner(nearest, "its server is the nearer ancestor");
  }

  // No server is among the ancestors. That happens for an orphaned background job, or a pane that its server has handed
  // to another server. So go by the terminal: all processes on one terminal name the same foreground group.
  const terminal = [...lineage].findLast((row) => row.foregroundGroup)?.foregroundGroup;
  if (!terminal) {
    const setter = kinds.find(({ term }) => term?.test(env.TERM ?? "")) ?? kinds.find(({ term }) => !term);
    return inner(setter, "it was the last to set TERM");
  }
  const owner = kinds.find((kind) => kind.ownsTerminal?.(terminal, processes, env));
  if (owner) return inner(owner, "this terminal is one of its panes");
  const ruledOut = kinds.filter((kind) => kind.ownsTerminal);
  const left = kinds.find((kind) => !kind.ownsTerminal);
  return inner(
    left,
    ruledOut.length > 0 ? `this terminal is not ${panesOf(ruledOut).join(" or ")}` : "it is a guess",
  );
}

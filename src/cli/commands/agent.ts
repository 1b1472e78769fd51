import { startTeam } from "../../api/start-run.js";
import { taskIdsIn } from "../../journal/find-task.js";
import { stateFolderFor } from "../../journal/state-folder.js";
import { baseTeam, taskFromFlags } from "../../team/from-flags.js";
import type { Invocation } from "../invocation.js";
import { requireTerminal, talkTo } from "../talk/session.js";

interface Flags {
  id?: string;
  worktree?: boolean;
  check?: string;
  model?: string;
  team?: string;
  detach?: boolean;
}

/** A task id that no run of the project has used, so that `open` needs no `--run`. */
function freeId(name: string, stateDir: string): string {
  const taken = taskIdsIn(stateDir);
  const stem = name.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{N}._-]*/u)?.[0] ?? "agent";
  let id = stem;
  for (let number = 2; taken.has(id); number++) id = `${stem}-${number}`;
  return id;
}

export default async function agent(invocation: Invocation<Flags>): Promise<number> {
  const { args, afterDashes = 0, options, cwd, env } = invocation;
  const { worktree, check, model, stateDir } = options;
  const own = Math.max(1, args.length - afterDashes);
  const [name = "", ...words] = args.slice(0, own);
  const where = { cwd, env, stateDir };
  // A team file is read only with `--team`. A repository's team.yaml could make the agent's name mean any program.
  const base = { ...(await baseTeam(options.team, where)), taskDefaults: {} };
  const prompt = words.join(" ").trim() === "" ? undefined : words.join(" ");
  const keys = { agent: name, prompt, model, worktree, check, args: args.slice(own), cwd, interactive: true };
  const id = options.id ?? freeId(name, stateFolderFor(where));
  const task = taskFromFlags(base, id, keys, env, { agent: "The command line" });
  if (!options.detach) requireTerminal(invocation, "agent");
  const team = { ...base, name: task.id, tasks: [task] };
  const run = await startTeam(team, { ...where, surface: "headless", detached: true, anyway: true });
  return talkTo(run, task.id, invocation);
}

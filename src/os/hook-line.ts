// A hook is a shell command, and starting Node for it takes many times as long as answering it. So the shell first
// puts the hook to a server that is running already, over a line: a pair of pipes that serves one hook.
//
// The pipes have no name, and the shell opens them through /proc. Linux allows that neither to another user nor to a
// command in the agent's sandbox, either of whom could answer in the server's place on a port or a FIFO. For the same
// reason, lines are announced beside the copy of paneward's programs, and not in /tmp or the run's folder.

import type { ProcessIdentity } from "../core/state.js";
import type { Environment } from "../core/team.js";
import { MARKERS_VARIABLE } from "../core/worker-variables.js";

export const LINES_FOLDER = "hook-lines";

export interface HookLine {
  server: Pick<ProcessIdentity, "pid" | "startTime">;
  requestFd: number;
  answerFd: number;
  /** Descriptors are used again, and a name must not be. */
  serial: string;
}

/** The name of the empty file that announces a line. It begins with the attempt's marker. */
export function nameOfLine(env: Environment, { server, requestFd, answerFd, serial }: HookLine): string {
  const marker = env[MARKERS_VARIABLE]?.split(" ").at(-1) ?? "";
  return [marker, server.pid, server.startTime, requestFd, answerFd, serial, "line"].join("-");
}

export function serverOfLine(name: string): HookLine["server"] {
  const [, pid, startTime = ""] = name.split("-");
  return { pid: Number(pid), startTime };
}

/**
 * The shell's side. It takes a line by making the file `NAME.taken`, and sends its token and the hook's input. The
 * answer is `ok` and the hook's output. Anything else, the server's death included, leaves the hook to a process of
 * its own. A server that is stopped is passed over, and so is a process that merely has a dead server's pid.
 */
export const HOOK_LINE_CLIENT = `paneward_is_serving() {
  read -r paneward_stat <"/proc/$1/stat" || return
  set -- "$2" \${paneward_stat##*) }
  case $2 in R | S | D) [ "$1" = "\${21}" ] ;; *) false ;; esac
}
paneward_open_line() {
  for paneward_line in "$paneward_lines"-*-line; do
    [ -e "$paneward_line" ] || continue
    IFS=-
    set -- \${paneward_line##*/}
    IFS=' '
    paneward_is_serving "$2" "$3" && true >"$paneward_line.taken" && [ -e "$paneward_line" ] || continue
    command exec 8<"/proc/$2/fd/$5" 9>"/proc/$2/fd/$4"
    return
  done
  return 1
}
paneward_ask() {
  paneward_open_line &&
    printf '%s %s\\n' "$PANEWARD_TOKEN" "$paneward_input" >&9 &&
    IFS= read -r paneward_answer <&8 &&
    case $paneward_answer in "ok "*) ;; *) false ;; esac
}
paneward_lines=\${0%/*}/${LINES_FOLDER}/\${${MARKERS_VARIABLE}##* }
if [ "$1" = hook ] && [ -d "\${paneward_lines%/*}" ] && paneward_input=$(cat); then
  set -C
  trap : PIPE
  if paneward_ask 2>/dev/null; then
    printf %s "\${paneward_answer#ok }"
    exit
  fi
  exec "$paneward_node" "$0.cjs" hook 8<&- 9>&- <<END
$paneward_input
END
fi`;

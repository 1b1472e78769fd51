// A hook is a shell command, and starting Node for it takes many times as long as answering it. So the shell first
// puts the hook to a process that is running already, over a line: a pair of FIFOs that serves one hook at a time.

import { dirname, join } from "node:path";
import type { Environment } from "../core/team.js";

/** The folder of an attempt's lines. It is inside the run's socket folder, which is closed to other users. */
export function hookLineFolder(env: Environment): string {
  return join(dirname(env.PANEWARD_SOCKET ?? ""), `hooks-${env.PANEWARD_TASK_ID}.${env.PANEWARD_ATTEMPT}`);
}

/**
 * The shell's side. The line `PID-N` is the FIFOs `PID-N.in` and `PID-N.out`, and is taken by making `PID-N.taken`.
 * The shell sends its own pid, its token and the hook's input. The answer is that pid and the hook's output.
 * Anything else, the server's death included, leaves the hook to a process of its own.
 *
 * Opening a FIFO waits for its other end, unless the opener holds both. Descriptor 7 does so for that moment.
 */
export const HOOK_LINE_CLIENT = `paneward_take_line() {
  for paneward_line in "$paneward_lines"/*.in; do
    paneward_server=\${paneward_line##*/}
    read -r paneward_state <"/proc/\${paneward_server%-*}/stat" || continue
    # A server that is stopped would keep the hook waiting.
    case \${paneward_state##*) } in [RSD]*) ;; *) continue ;; esac
    paneward_line=\${paneward_line%.in}
    true >"$paneward_line.taken" && return
  done
  return 1
}
paneward_ask() {
  paneward_take_line &&
    command exec 7<>"$paneward_line.out" 8<"$paneward_line.out" 7<>"$paneward_line.in" 9>"$paneward_line.in" 7>&- &&
    printf '%s %s %s\\n' $$ "$PANEWARD_TOKEN" "$paneward_input" >&9 &&
    IFS= read -r paneward_answer <&8 &&
    case $paneward_answer in "$$ "*) ;; *) false ;; esac
}
paneward_sockets=\${PANEWARD_SOCKET%/*}
paneward_lines=$paneward_sockets/hooks-$PANEWARD_TASK_ID.$PANEWARD_ATTEMPT
if [ "$1" = hook ] && [ -O "$paneward_sockets" ] && [ ! -h "$paneward_sockets" ] && [ -d "$paneward_lines" ] &&
  paneward_input=$(cat); then
  set -C
  trap : PIPE
  if paneward_ask 2>/dev/null; then
    printf %s "\${paneward_answer#* }"
    exit
  fi
  exec "$paneward_node" "$0.cjs" hook 8<&- 9>&- <<END
$paneward_input
END
fi`;

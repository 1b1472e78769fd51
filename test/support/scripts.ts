import { gate } from "./project.js";

/** Shell for a worker that says it is up in `NAME.up` and then waits, on its first attempt only. */
export const firstAttemptWaits = (name) =>
  `if [ "$PANEWARD_ATTEMPT" = 1 ]; then echo $$ > ${name}.up; ${gate(name)}; fi`;

/** Shell that leaves three stubborn descendants, and their pids in `kids`. */
export const STUBBORN_KIDS = [
  `sh -c 'trap "" HUP TERM; echo $$ >> kids; while :; do sleep 1; done' &`,
  `setsid sh -c 'trap "" HUP TERM; echo $$ >> kids; while :; do sleep 1; done' &`,
  `setsid env -i /bin/sh -c 'trap "" HUP TERM; echo $$ >> kids; while :; do sleep 1; done' &`,
  `until [ "$(cat kids 2>/dev/null | wc -l)" -eq 3 ]; do sleep 0.02; done`,
].join("\n");

/** Shell that prints each pid in a file that is still a live process. */
export const survivorsIn = (file) =>
  `for p in $(cat ${file}); do ps -o stat= -p $p | grep -v Z | sed "s/.*/$p/"; done`;

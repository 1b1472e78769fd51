import { times } from "./lab.mjs";

export function flat(count, run = "true") {
  return Object.fromEntries(times(count, (index) => [`t${index}`, run]));
}

export function chain(commands) {
  return Object.fromEntries(
    commands.map((run, index) => [`t${index}`, { run, needs: index > 0 ? [`t${index - 1}`] : [] }]),
  );
}

import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { until } from "./lab.mjs";

/** A private pueue daemon, and a function that calls its client. */
export async function pueue(lab, parallel) {
  const config = lab.path("pueue.yml");
  const shared = {
    pueue_directory: lab.dir,
    runtime_directory: lab.dir,
    unix_socket_path: lab.path("pueue.sock"),
  };
  writeFileSync(config, JSON.stringify({ shared }));
  const daemon = lab.start(["pueued", "--config", config], { mayFail: true });
  lab.afterwards(() => daemon.child.kill("SIGTERM") && daemon.done);
  await until("pueued listens", () => existsSync(shared.unix_socket_path));
  const call = (...args) => lab.call(["pueue", "--config", config, ...args]);
  call("parallel", String(parallel));
  return call;
}

/** `parallel --tmux` leaves a server of its own in TMPDIR, whose panes linger for ten seconds. */
export function parallelTmux(lab, args, input) {
  const sockets = () => readdirSync(lab.dir, { withFileTypes: true }).filter((entry) => entry.isSocket());
  lab.afterwards(() => Promise.all(sockets().map(({ name }) => lab.killServer(lab.path(name)))));
  return lab.start(["parallel", "--will-cite", "--tmux", ...args], { input });
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * Starts Temporal's development server on loopback, with its state in memory and the namespace `other`.
 * `port` has to come from `reservePort`, since the server asks the system for five more ports before it binds this one.
 */
export async function startTemporal(program, port) {
  const HOME = mkdtempSync(join(tmpdir(), "pw-temporal-"));
  const flags = [
    ...["--headless", "--ip", "127.0.0.1", "--port", String(port), "--namespace", "other"],
    // Otherwise it asks its makers for news of a release.
    ...["--dynamic-config-value", "frontend.enableServerVersionCheck=false"],
  ];
  const child = spawn(program, ["server", "start-dev", ...flags], { env: { HOME } });
  const closed = once(child, "close").finally(() => rmSync(HOME, { recursive: true, force: true }));
  let printed = "";
  await new Promise((resolve, reject) => {
    const hear = (text) => {
      printed += text;
      if (printed.includes("/metrics")) resolve();
    };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", hear);
    closed.then(() => reject(new Error(`Temporal's server has stopped:\n${printed}`)), reject);
  });
  return {
    pid: child.pid,
    port,
    address: `127.0.0.1:${port}`,
    metricsUrl: /http:\S+\/metrics/.exec(printed)[0],
    stop: () => child.kill("SIGKILL") && closed,
  };
}

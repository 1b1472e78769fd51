import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { sum } from "../bench/usage.mjs";

const TICK_MS = 10;

/** The CPU time of a process, with that of all its descendants that have ended and been waited for. */
export function familyCpuMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return sum(fields.slice(11, 15).map(Number)) * TICK_MS;
}

export function bytesUnder(folder) {
  const sizeOf = (name) => statSync(join(folder, name), { throwIfNoEntry: false });
  return sum(
    readdirSync(folder, { recursive: true })
      .map(sizeOf)
      .map((stat) => (stat?.isFile() ? stat.size : 0)),
  );
}

/** From the server's own metrics: the calls that it has had, and its writes to its database. */
export async function serverCounts({ metricsUrl }) {
  const lines = (await (await fetch(metricsUrl)).text()).split("\n");
  const total = (pattern) =>
    sum(
      lines
        .filter((line) => line.includes('namespace="default"') && pattern.test(line))
        .map((line) => Number(line.split(" ").at(-1))),
    );
  return {
    calls: total(/^service_requests\{.*"frontend"/),
    writes: total(/^persistence_requests\{.*operation="(Create|Update|Append)/),
  };
}

/** A way to the server that counts the bytes in both directions. */
export async function countingRelay({ port }) {
  const relay = { bytes: 0 };
  const listener = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.on("error", () => to.destroy()).pipe(to);
      from.on("data", ({ length }) => {
        relay.bytes += length;
      });
    }
  });
  await once(listener.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(relay, { address: `127.0.0.1:${listener.address().port}` });
}

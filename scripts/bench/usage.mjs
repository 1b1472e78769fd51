import { readdirSync, readFileSync } from "node:fs";

// These read /proc, so the measurements that use them need Linux.

export function anonymousMiB(pid) {
  return Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
}

export function cpuMs(pid) {
  const threads = readdirSync(`/proc/${pid}/task`);
  return threads.reduce(
    (sum, id) => sum + Number.parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, "utf8"), 10) / 1e6,
    0,
  );
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);

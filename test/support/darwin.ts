import { createDarwinTable } from "../../src/os/darwin-table.js";
import { systemTable } from "../../src/os/identity.js";

/**
 * macOS's table on any system. Its kernel is played from the real table, in the layout of Apple's headers, and it
 * hides every environment, as macOS does for its own programs.
 */
export function forcedDarwinTable() {
  if (process.platform === "darwin") return createDarwinTable();
  const real = systemTable();
  function rowOf({ pid, parent, group, foregroundGroup, startTime, name }) {
    const row = Buffer.alloc(648);
    row.writeBigInt64LE(BigInt(startTime), 0);
    row.write(name, 243, 16);
    for (const [at, value] of [
      [40, pid],
      [560, parent],
      [564, group],
      [576, foregroundGroup ?? 0],
    ])
      row.writeInt32LE(value, at);
    return row;
  }
  function argumentsOf(pid) {
    const count = Buffer.from(Int32Array.of(real.argv(pid).length).buffer);
    return Buffer.concat([count, Buffer.from("/the/program\0\0\0\0"), real.commandLine(pid)]);
  }
  return createDarwinTable({
    getsid: (pid) => real.get(pid)?.session ?? -1,
    sysctl([, what, which, pid]) {
      if (what === 49) return argumentsOf(which);
      return Buffer.concat((which === 0 ? real.all() : [real.get(pid) ?? []].flat()).map(rowOf));
    },
  });
}

import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { checked, libc } from "./libc.js";
import { IS_LINUX } from "./platform.js";

const getsockopt = libc<[number, number, number, Int32Array, Uint32Array]>(
  "int getsockopt(int fd, int level, int name, void *value, void *size)",
);

/** SO_PEERCRED on Linux, and LOCAL_PEERPID on macOS. The value of each begins with the pid. */
const PEER = IS_LINUX ? { level: 1, name: 17 } : { level: 0, name: 2 };

/** The pid of the process that listens on a Unix socket. It need not answer, and is sent nothing. */
export async function listenerOf(path: string, signal: AbortSignal): Promise<number> {
  const socket: Socket & { _handle?: { fd: number } } = connect(path);
  try {
    await once(socket, "connect", { signal });
    const value = new Int32Array(3);
    const size = Uint32Array.of(value.byteLength);
    checked("getsockopt", getsockopt(socket._handle?.fd ?? -1, PEER.level, PEER.name, value, size));
    return value[0] ?? 0;
  } finally {
    socket.destroy();
  }
}

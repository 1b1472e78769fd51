import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/**
 * A free TCP port, for a program that has to be told one before it starts.
 *
 * A port that was only bound and closed can go to the next program that asks for any port. So a connection to it is
 * closed from the listening end, which leaves the port in TIME_WAIT, on Linux for a minute. The system hands out no
 * such port, while a server that asks for it by number still gets it.
 */
export async function reservePort(host: string): Promise<number> {
  const listener = createServer((socket: Socket) => socket.on("error", () => {}).end()).listen(0, host);
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  try {
    await once(connect(port, host).resume(), "close");
  } finally {
    listener.close();
  }
  return port;
}

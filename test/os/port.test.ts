import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { reservePort } from "../../src/os/port.js";

const HOST = "127.0.0.1";

// Linux picks at random among some 7,000 ports, so 400 that were not set aside would have about ten repeats.
test("a reserved port goes to nobody who asks for any port, and to a server that names it", async () => {
  const ports = [];
  while (ports.length < 400) ports.push(await reservePort(HOST));
  expect(new Set(ports).size).toBe(ports.length);

  const server = createServer().listen(ports.at(-1), HOST);
  await once(server, "listening");
  expect(server.address().port).toBe(ports.at(-1));
  server.close();
});

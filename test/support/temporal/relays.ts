import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http2 from "node:http2";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";

async function listen(listener) {
  const sockets = [];
  listener.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    listener.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${listener.address().port}`;
}

/** A way to the server that can be cut: nothing then passes and nothing closes, as with a pulled cable. */
export async function startCable(server) {
  const ends = [];
  let isCut = false;
  const listener = createServer((near) => {
    const far = connect(server.port, "127.0.0.1").on("error", () => {});
    near.on("close", () => far.destroy());
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      ends.push(from.on("data", (bytes) => to.write(bytes)));
      if (isCut) from.pause();
    }
  });
  const set = (cut) => {
    isCut = cut;
    for (const end of ends) end[cut ? "pause" : "resume"]();
  };
  return { address: await listen(listener), cut: () => set(true), mend: () => set(false) };
}

/**
 * Passes gRPC calls on to the server. `judge(headers)` may give `{refuse}` with a gRPC status, or `{onReply}`,
 * which is called in place of passing the reply back.
 */
export function startGateway(server, judge, tls = null) {
  let upstream = null;
  onTestFinished(() => upstream?.destroy());
  const listener = tls ? http2.createSecureServer(tls) : http2.createServer();
  listener.on("stream", (near, headers) => {
    near.on("error", () => {});
    const { refuse, onReply } = judge(headers) ?? {};
    if (refuse) {
      const status = { "content-type": "application/grpc", "grpc-status": refuse, "grpc-message": "Refused" };
      return near.resume().respond(status, { endStream: true });
    }
    const { authorization: _, ...passed } = headers;
    if (!upstream || upstream.closed || upstream.destroyed) {
      upstream = http2.connect(`http://${server.address}`).on("error", () => {});
    }
    const far = upstream.request({ ...passed, ":scheme": "http" }).on("error", () => {});
    let trailers = {};
    near.on("close", () => far.close(http2.constants.NGHTTP2_CANCEL)).pipe(far);
    far.on("trailers", (sent) => {
      trailers = sent;
    });
    far.on("response", (reply) => {
      if (onReply) return onReply();
      if (near.closed) return;
      if ("grpc-status" in reply) return near.respond(reply, { endStream: true });
      near.respond(reply, { waitForTrailers: true });
      far.pipe(near.on("wantTrailers", () => near.sendTrailers(trailers)));
    });
  });
  return listen(listener);
}

/** A throwaway authority, and a certificate from it for `name`. */
export function makeCertificate(folder, name) {
  const request = (file, ...flags) => {
    const key = ["-newkey", "rsa:2048", "-nodes", "-keyout", `${file}.key`];
    const args = ["req", "-x509", ...key, "-out", `${file}.pem`, "-subj", `/CN=${file}`, ...flags];
    execFileSync("openssl", args, { cwd: folder, stdio: "pipe" });
  };
  request("ca");
  const uses = ["-addext", `subjectAltName=DNS:${name}`, "-addext", "basicConstraints=CA:FALSE"];
  request("leaf", "-CA", "ca.pem", "-CAkey", "ca.key", ...uses);
  const [key, cert] = ["leaf.key", "leaf.pem"].map((file) => readFileSync(join(folder, file)));
  return { caFile: join(folder, "ca.pem"), tls: { key, cert } };
}

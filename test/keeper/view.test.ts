import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { LINGER } from "../../src/keeper/protocol.js";
import { CLI, Project } from "../support/project.js";

/** Resizes the view between its keeper's last byte and the socket's closing, and says if it is there afterwards. */
const RESIZE_AT_THE_END = `
  const net = require("node:net"), { connect } = net;
  net.connect = (options) => connect(options)
    .once("end", () => process.nextTick(() => process.stdout.emit("resize")))
    .once("close", () => setImmediate(() => console.error("kept")));
  process.argv.splice(1, 0, "view");
  require(process.env.VIEW);
`;

test("a kept pane that is resized just as its keeper leaves stays until a key", async () => {
  const path = join(new Project({}).dir, "k");
  const keeper = createServer((socket) =>
    socket.once("data", () => socket.write(`last${LINGER}`, () => socket.destroy())),
  ).listen(path);
  onTestFinished(() => keeper.close());
  const env = { VIEW: join(dirname(CLI), "view.cjs") };
  const view = execa(process.execPath, ["-e", RESIZE_AT_THE_END, path, "id"], { env });
  view.stderr.once("data", () => view.stdin.write("x"));
  expect(await view).toMatchObject({ stdout: `last${LINGER}`, stderr: "kept" });
});

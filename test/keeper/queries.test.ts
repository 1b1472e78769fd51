import { describe, expect, test } from "vitest";
import { lacks } from "../support/programs.js";
import { gate } from "../support/project.js";
import { Stage } from "./stage.js";

/** Sends what is in `queries` a byte at a time, and saves all input up to the answer to a last query, or to a key. */
const ASK = `
const fs = require("node:fs");
const [, , end] = process.argv;
let heard = "";
process.stdin.setRawMode(true).on("data", (bytes) => {
  heard += bytes.toString("latin1");
  if (heard.includes("\\x1b[0n")) fs.writeSync(1, "answered");
  if (!heard.includes(end ?? "\\x1b[0n")) return;
  fs.writeFileSync("heard", JSON.stringify(heard) + "\\n");
  process.exit();
});
for (const byte of fs.readFileSync("queries", "latin1") + "\\x1b[5n") fs.writeSync(1, byte);
`;

const EXCHANGES = [
  ["\x1b[3;7H\x1b[6n", "\x1b[3;7R"],
  ["\x1b[c", "\x1b[?62;22c"],
  ["\x1b]11;?\x07", "\x1b]11;rgb:0000/0000/0000\x07"],
  ["\x1b[>c", "\x1b[>0;276;0c"],
  ["\x1b]10;?\x1b\\", "\x1b]10;rgb:e5e5/e5e5/e5e5\x1b\\"],
  ["\x1b[>q", "\x1bP>|paneward\x1b\\"],
  ["\x1b[?u\x1b[>5u\x1b[?u\x1b[<u", "\x1b[?0u\x1b[?5u"],
  ["\x1b[>4;2m\x1b[?4m", "\x1b[>4;2m"],
  ["\x1b[?2004h\x1b[?2004$p", "\x1b[?2004;1$y"],
  ["\x1bP+q544e\x1b\\", "\x1bP0+r\x1b\\"],
];
const [QUERIES, ANSWERS] = [0, 1].map((side) => EXCHANGES.map((exchange) => exchange[side]).join(""));

const asking = (task, queries, config = "") =>
  new Stage({ tasks: { a: task } }, { config, files: { "ask.cjs": ASK, queries } });

describe.skipIf(lacks("tmux"))("a query", () => {
  test("is answered with nobody watching, in order", async () => {
    const queries = `${QUERIES}\x1b[18t\x1b]4;1;?;196;?\x07`;
    const { project } = asking({ run: "node ask.cjs", tty: true, visible: false }, queries);
    expect(JSON.parse(await project.written("heard"))).toBe(
      `${ANSWERS}\x1b[8;40;120t\x1b]4;1;rgb:cdcd/0000/0000\x07\x1b]4;196;rgb:ffff/0000/0000\x07\x1b[0n`,
    );
  });

  test("is answered once with a pane and two attached terminals", async () => {
    const stage = asking(`echo ready; ${gate("a")}; node ask.cjs '#'`, QUERIES);
    const { tmux, project } = stage;
    const pane = await stage.pane();
    const viewers = [pane, stage.attachLike(pane), stage.attachLike(pane)];
    for (const viewer of viewers) await tmux.shows(viewer, "ready");
    project.open("a");
    for (const viewer of viewers) await tmux.shows(viewer, "answered");
    tmux.keys(pane, "#");
    expect(JSON.parse(await project.written("heard"))).toBe(`${ANSWERS}\x1b[0n#`);
  });

  test("for a colour gets that of the viewer's terminal", async () => {
    const { project } = asking("node ask.cjs", "\x1b]11;?\x07", "set -g window-style bg=#fdf6e3");
    expect(JSON.parse(await project.written("heard"))).toBe("\x1b]11;rgb:fdfd/f6f6/e3e3\x07\x1b[0n");
  });

  test("is answered while the viewer's terminal is frozen, and its late reply is dropped", async () => {
    const stage = asking(
      `echo ready; ${gate("a")}; node ask.cjs; stty raw; echo again; head -c 1 > next; echo >> next`,
      "\x1b]11;?\x07",
    );
    const { tmux, project } = stage;
    const pane = await stage.pane();
    await tmux.shows(pane, "ready");
    process.kill(tmux.pid, "SIGSTOP");
    project.open("a");
    expect(JSON.parse(await project.written("heard"))).toBe("\x1b]11;rgb:0000/0000/0000\x07\x1b[0n");
    process.kill(tmux.pid, "SIGCONT");
    await tmux.shows(pane, "again");
    tmux.keys(pane, "k");
    expect(await project.written("next")).toBe("k");
  });
});

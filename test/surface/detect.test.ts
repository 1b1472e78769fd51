import { expect, test } from "vitest";
import { detectMultiplexer, innerMultiplexer } from "../../src/surface/detect.js";
import { listProcesses, parsePs } from "../../src/surface/herdr/process-table.js";

const tmux = { TMUX: "/tmp/a,b/default,20,0" };
const herdr = { HERDR_ENV: "1", HERDR_SOCKET_PATH: "/h/herdr.sock" };

test.each([
  { env: {}, kind: null },
  { env: { TMUX: "", HERDR_SOCKET_PATH: "/h/herdr.sock" }, kind: null },
  { env: tmux, kind: "tmux" },
  { env: herdr, kind: "herdr" },
])("$env means $kind", ({ env, kind }) => {
  expect(detectMultiplexer(env, process.pid).kind).toBe(kind);
});

// As macOS's ps prints them. The caller is 99, and tmux's server is 20.
const SERVERS = ["   20     1 Ss   ??       tmux", "   21    20 Ss   ttys001  -zsh"];

test.each([
  {
    where: "herdr in tmux",
    kind: "herdr",
    rows: ["30 21 S ?? /opt/my tools/herdr", "31 30 Ss ttys002 -zsh", "99 31 R+ ttys002 node"],
  },
  { where: "tmux in herdr", kind: "tmux", rows: ["30 1 S ?? herdr", "99 21 R+ ttys001 node"] },
  {
    where: "an editor's terminal in tmux",
    kind: "tmux",
    rows: ["40 21 S ttys001 nvim", "99 40 R+ ttys007 node"],
  },
  {
    where: "herdr in tmux, after a hand-off",
    kind: "herdr",
    rows: ["31 1 Ss ttys002 -zsh", "99 31 R+ ttys002 node"],
  },
  { where: "an orphan of a tmux pane", kind: "tmux", rows: ["99 1 R ttys001 node"] },
  { where: "a daemon from tmux", kind: "tmux", rows: ["99 1 Rs ?? node"], TERM: "tmux-256color" },
  { where: "a daemon from herdr", kind: "herdr", rows: ["99 1 Rs ?? node"], TERM: "xterm-256color" },
])("$where is in $kind", ({ kind, rows, TERM = "" }) => {
  const found = innerMultiplexer({ ...tmux, ...herdr, TERM }, 99, parsePs([...SERVERS, ...rows].join("\n")));
  expect(found).toEqual({ kind, reason: expect.stringContaining(`${kind} is the inner one`) });
});

test("this system's processes are read, and give the ancestry", () => {
  expect(listProcesses().find(({ pid }) => pid === process.pid).parent).toBe(process.ppid);
  const env = { ...herdr, TMUX: `/tmp/s,${process.ppid},0` };
  expect(detectMultiplexer(env, process.pid).kind).toBe("tmux");
});

test("a zombie is not listed", () => {
  expect(parsePs("7 1 Z+ ttys001 (node)\n8 1 S ?? node\n").map(({ pid }) => pid)).toEqual([8]);
});

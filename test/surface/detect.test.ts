import { expect, test } from "vitest";
import { detectMultiplexer, innerMultiplexer } from "../../src/surface/detect.js";

const tmux = { TMUX: "/tmp/a,b/default,20,0" };
const herdr = { HERDR_ENV: "1", HERDR_SOCKET_PATH: "/h/herdr.sock" };
const zellij = { ZELLIJ: "0", ZELLIJ_SESSION_NAME: "work" };

test.each([
  { env: {}, kind: null },
  { env: { TMUX: "", HERDR_SOCKET_PATH: "/h/herdr.sock" }, kind: null },
  { env: tmux, kind: "tmux" },
  { env: herdr, kind: "herdr" },
  { env: zellij, kind: "zellij" },
  { env: { ZELLIJ_SESSION_NAME: "work" }, kind: null },
])("$env means $kind", ({ env, kind }) => {
  expect(detectMultiplexer(env, process.pid).kind).toBe(kind);
});

const row = (pid, parent, name, foregroundGroup = null) => ({ pid, parent, name, foregroundGroup });
// The caller is 99, and tmux's server is 20. Its pane's terminal has the foreground group 7.
const TMUX_ROWS = [row(20, 1, "tmux: server"), row(21, 20, "zsh", 7)];
const herdrPane = (parent) => [row(31, parent, "zsh", 8), row(99, 31, "node", 8)];

test.each([
  { where: "herdr in tmux", kind: "herdr", rows: [row(30, 21, "herdr"), ...herdrPane(30)] },
  { where: "tmux in herdr", kind: "tmux", rows: [row(30, 1, "herdr"), row(99, 21, "node", 7)] },
  {
    where: "an editor's terminal in tmux",
    kind: "tmux",
    rows: [row(40, 21, "nvim", 7), row(99, 40, "node", 9)],
  },
  { where: "herdr in tmux, after a hand-off", kind: "herdr", rows: herdrPane(1) },
  { where: "an orphan of a tmux pane", kind: "tmux", rows: [row(99, 1, "node", 7)] },
  { where: "a daemon from tmux", kind: "tmux", rows: [row(99, 1, "node")], TERM: "tmux-256color" },
  { where: "a daemon from herdr", kind: "herdr", rows: [row(99, 1, "node")], TERM: "xterm-256color" },
])("$where is in $kind", ({ kind, rows, TERM = "" }) => {
  const found = innerMultiplexer({ ...tmux, ...herdr, TERM }, 99, [...TMUX_ROWS, ...rows]);
  expect(found).toEqual({ kind, reason: expect.stringContaining(`${kind} is the inner one`) });
});

test.each([
  { where: "Zellij in tmux", kind: "zellij", caller: row(99, 31, "node", 8) },
  { where: "tmux in Zellij", kind: "tmux", caller: row(99, 21, "node", 7) },
  { where: "an orphan of a Zellij pane", kind: "zellij", caller: row(99, 1, "node", 8) },
])("$where is in $kind", ({ kind, caller }) => {
  const rows = [...TMUX_ROWS, row(30, 1, "zellij"), row(31, 30, "zsh", 8), caller];
  expect(innerMultiplexer({ ...tmux, ...zellij }, 99, rows).kind).toBe(kind);
});

test("with both named, this system's processes decide", () => {
  const env = { ...herdr, TMUX: `/tmp/s,${process.ppid},0` };
  expect(detectMultiplexer(env, process.pid).reason).toContain(
    "tmux is the inner one: its server is the nearer",
  );
});

// Writes docs/demo.svg: the real demo's screen, just after the task that lost its pane has carried on.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { terminalSvg } from "./terminal-svg.mjs";

const SIZE = { columns: 92, rows: 29 };
const TITLE =
  "paneward demo: the dashboard above two workers' panes. A third pane was closed, and its task goes on headless.";
const MOMENT = /carries on headless.*resume note.*scratch folder: \d+ rows are done[^\n]*\n[^\n]*copy \d+/s;
const PATIENCE_MS = 60_000;

const cli = fileURLToPath(new URL("../dist/paneward.cjs", import.meta.url));
const folder = mkdtempSync("/tmp/paneward_picture-");
const env = { PATH: process.env.PATH, HOME: folder, LANG: "C.UTF-8" };
const tmux = (...args) =>
  execFileSync("tmux", ["-u", "-S", join(folder, "socket"), "-f", "/dev/null", ...args], {
    env,
    encoding: "utf8",
  });

async function captureMoment() {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await pause(100)) {
    const capture = tmux("capture-pane", "-p", "-e", "-N");
    if (MOMENT.test(capture.replace(/\x1b\[[\d;]*m/g, ""))) return capture;
  }
  throw new Error(
    `The demo never showed the lost task carrying on. Its screen:\n${tmux("capture-pane", "-p")}`,
  );
}

const size = ["-x", String(SIZE.columns), "-y", String(SIZE.rows)];
tmux("new-session", "-d", ...size, process.execPath, cli, "demo", ";", "set-option", "remain-on-exit", "on");
try {
  const svg = terminalSvg(await captureMoment(), { ...SIZE, title: TITLE });
  writeFileSync(new URL("../docs/demo.svg", import.meta.url), svg);
} finally {
  // The demo cleans up after itself when its terminal goes.
  tmux("kill-server");
  rmSync(folder, { recursive: true, force: true });
}

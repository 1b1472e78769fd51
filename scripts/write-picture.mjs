// Writes docs/dashboard.svg: the dashboard of a real run in a real repository. A shell script stands in for the agent.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { terminalSvg } from "./terminal-svg.mjs";

const SIZE = { columns: 104, rows: 13 };
const TITLE = "paneward's dashboard, with four tasks of a stand-in agent.";
const PATIENCE_MS = 60_000;

const AGENT = `case $PANEWARD_TASK_ID.$PANEWARD_ATTEMPT in
  paging.*) echo paged > paging.js; echo "Added cursor paging." ;;
  logging.*) echo "$PANEWARD_ATTEMPT" > logging.js ;;
  dates.1) paneward note "Reading the tests"; sleep 600 ;;
  dates.*) paneward note "Going on from where I was"; sleep 600 ;;
  upgrade.*) paneward hold --key install --summary "npm install express@5" -- npm install express@5 ;;
esac`;
const CHECK =
  'case $(cat logging.js 2>/dev/null) in 1) exit 1 ;; 2) echo "Running 214 tests"; sleep 600 ;; esac';
const TEAM = {
  name: "shop",
  lockoutAfter: 2,
  agents: { "stand-in": { command: AGENT, resume: AGENT } },
  defaults: { agent: "stand-in", worktree: true, check: CHECK, merge: true },
  tasks: Object.fromEntries(["paging", "logging", "dates", "upgrade"].map((id) => [id, { prompt: "Go." }])),
};

const cli = fileURLToPath(new URL("../dist/paneward.cjs", import.meta.url));
const folder = mkdtempSync("/tmp/paneward_picture-");
const cwd = join(folder, "shop");
const env = { PATH: process.env.PATH, HOME: folder, LANG: "C.UTF-8" };
const call = (program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
const tmux = (...args) => call("tmux", "-u", "-S", join(folder, "socket"), "-f", "/dev/null", ...args);

async function screenWith(...patterns) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await pause(100)) {
    const capture = tmux("capture-pane", "-t", "%0", "-p", "-e", "-N");
    if (patterns.every((pattern) => pattern.test(capture.replace(/\x1b\[[\d;]*m/g, "")))) return capture;
  }
  throw new Error(`The dashboard never showed ${patterns}:\n${tmux("capture-pane", "-t", "%0", "-p")}`);
}

mkdirSync(cwd);
writeFileSync(join(folder, ".gitconfig"), "[user]\nname = Picture\nemail = picture@example.invalid\n");
writeFileSync(join(cwd, "team.json"), JSON.stringify(TEAM));
for (const args of [
  ["init", "--initial-branch=main"],
  ["add", "."],
  ["commit", "-m", "Start"],
])
  call("git", ...args);
const size = ["-x", String(SIZE.columns), "-y", String(SIZE.rows)];
tmux(
  "new-session",
  "-d",
  ...size,
  process.execPath,
  cli,
  "run",
  "--run-id",
  "monday",
  ";",
  "set-option",
  "remain-on-exit",
  "on",
);
try {
  await screenWith(/Reading the tests/);
  const panes = tmux("list-panes", "-a", "-F", "#{pane_id} #{pane_title}");
  tmux("kill-pane", "-t", /^(%\d+) dates/m.exec(panes)[1]);
  const capture = await screenWith(/landed on/, /Running 214/, /Going on/, /express@5/);
  const svg = terminalSvg(capture, { ...SIZE, title: TITLE });
  writeFileSync(new URL("../docs/dashboard.svg", import.meta.url), svg);
} finally {
  call(process.execPath, cli, "cancel");
  tmux("kill-server");
  rmSync(folder, { recursive: true, force: true });
}

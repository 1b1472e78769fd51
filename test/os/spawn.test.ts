import { closeSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { Children } from "../../src/os/children.js";
import { PLATFORM } from "../../src/os/platform.js";
import { openTerminal } from "../../src/os/terminal.js";
import { after } from "../../src/os/timer.js";
import { Project } from "../support/project.js";

test.each([
  ["this system's way", PLATFORM],
  ["macOS's way", { ...PLATFORM, spawnTakesTerminal: false }],
])("a terminal becomes the new session's own in %s", async (_, platform) => {
  const project = new Project();
  const { masterFd, slaveFd, path } = openTerminal({ cols: 91, rows: 17 });
  onTestFinished(() => [slaveFd, masterFd].forEach(closeSync));
  const argv = ["sh", "-c", 'stty size </dev/tty > size; exit "$0"', "7"];
  const request = {
    argv,
    cwd: project.dir,
    env: project.env,
    fds: { 0: slaveFd, 1: slaveFd, 2: slaveFd },
    terminal: path,
  };
  expect(await new Promise((resolve) => new Children().spawn(request, resolve, platform))).toEqual({
    exitCode: 7,
    signal: null,
  });
  expect(project.read("size")).toBe("17 91\n");
});

test("workers and held commands write to pipes that have no name, since a FIFO hangs on macOS", async () => {
  const kind = "test -p /dev/fd/2 && echo p; readlink /proc/self/fd/2 | cut -d: -f1";
  const project = new Project({
    approvals: { mode: "auto" },
    tasks: { plain: kind, held: ["paneward", "hold", "--key", "k", "--", "sh", "-c", kind] },
  });
  await project.run().done;
  const wanted = process.platform === "linux" ? "p\npipe\n" : "p\n";
  for (const id of ["plain", "held"]) expect((await project.cli(["logs", id])).stdout).toBe(wanted);
});

test("a script with no #! line runs in the shell, with no signal ignored", async () => {
  const project = new Project({ tasks: { a: ["./script", "word"] } });
  project.write("script", 'echo "$1" > said; kill -PIPE $$', { mode: 0o755 });
  const { json } = await project.run().done;
  expect([project.read("said"), json.tasks[0].attempts[0].signal]).toEqual(["word\n", "SIGPIPE"]);
});

test("time in which the machine slept spends no timeout, although Node's timers run on as on macOS", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let sleptMs = 0;
  const onZero = vi.fn();
  after(60_000, onZero, () => Date.now() - sleptMs);
  vi.advanceTimersByTime(10_000);
  sleptMs = 50_000;
  vi.advanceTimersByTime(50_000 + 49_000);
  expect(onZero).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1000);
  expect(onZero).toHaveBeenCalledOnce();
});

import { closeSync } from "node:fs";
import manifest from "../../package.json" with { type: "json" };
import { messageOf } from "../core/errors.js";
import { BUILT_IN_AGENTS } from "../core/team.js";
import type { Whereabouts } from "../journal/state-folder.js";
import { Children, type Exit } from "../os/children.js";
import { loadExeca } from "../os/execa.js";
import { findProgram } from "../os/find-program.js";
import { openTerminal } from "../os/terminal.js";
import { withDeadline } from "../os/timer.js";
import { DRIVERS, SURFACES } from "../surface/registry.js";
import { CHECK_DEADLINE_MS, type Check, check } from "./check.js";

interface Program {
  name: string;
  /** The feature that is unavailable without this program. */
  gives: string;
  flag?: string;
  oldest?: string;
  remedy?: string;
}

const PROGRAMS: Program[] = [
  { name: "git", gives: "worktrees" },
  ...BUILT_IN_AGENTS.map((name) => ({ name, gives: `tasks with \`agent: ${name}\`` })),
];

/** A version with no number in it, such as a build from source, is taken to be new. */
function isOlder(version: string, oldest: string): boolean {
  const [numbers, least] = [version, oldest].map((text) => /\d+\.\d+/.exec(text)?.[0]);
  return numbers !== undefined && numbers.localeCompare(least ?? "", "en", { numeric: true }) < 0;
}

async function checkProgram(program: Program, { cwd, env }: Whereabouts): Promise<Check> {
  const { name, gives, flag = "--version", oldest, remedy = null } = program;
  const path = findProgram(name, cwd, env.PATH);
  if (!path) return check(name, "absent", `not on PATH; needed only for ${gives}`, remedy);
  const options = { cwd, env, extendEnv: false, stdin: "ignore", killSignal: "SIGKILL" } as const;
  const execa = loadExeca();
  const child = execa(path, [flag], { ...options, timeout: CHECK_DEADLINE_MS });
  try {
    // A second deadline, because a child that the program leaves behind would hold its output open past execa's
    // timeout.
    const { stdout, stderr } = await withDeadline(name, CHECK_DEADLINE_MS, () => child);
    const [version = ""] = (stdout || stderr).trim().split("\n");
    const detail = `${version} (${path})`;
    if (!oldest || !isOlder(version, oldest)) return check(name, "ok", detail);
    return check(name, "warn", `${detail} is older than ${oldest}`, remedy);
  } catch (error) {
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
    const [cause] = messageOf(error).split("\n");
    return check(name, "warn", `${path} gives no version: ${cause}`, `Try it yourself: ${name} ${flag}`);
  }
}

function checkNode(): Check {
  const oldest = manifest.engines.node.replace(">=", "");
  const detail = `${process.version} (${process.execPath})`;
  if (!isOlder(process.version, oldest)) return check("node", "ok", detail);
  return check("node", "fail", `${detail} is older than ${oldest}`, `Install Node ${oldest} or later.`);
}

async function checkPty(): Promise<Check> {
  try {
    const { masterFd, slaveFd, path } = openTerminal({ cols: 80, rows: 24 });
    const argv = ["/bin/sh", "-c", "test -t 0 && test -t 1 && : </dev/tty && exit 42"];
    const shell = { argv, cwd: "/", env: {}, fds: { 0: slaveFd, 1: slaveFd, 2: slaveFd }, terminal: path };
    const start = () => new Promise<Exit>((resolve) => void new Children().spawn(shell, resolve));
    const { exitCode } = await withDeadline("The shell", CHECK_DEADLINE_MS, start).finally(() => {
      for (const fd of [slaveFd, masterFd]) closeSync(fd);
    });
    if (exitCode !== 42) throw new Error("the shell got no terminal");
    return check("pty", "ok", "a shell ran on a new terminal");
  } catch (error) {
    const remedy = "Reinstall paneward on this machine. If that does not help, check access to /dev/ptmx.";
    return check("pty", "fail", `no task can have a terminal: ${messageOf(error)}`, remedy);
  }
}

export async function checkPrograms(where: Whereabouts): Promise<Check[]> {
  const pty = await checkPty();
  const multiplexers = await Promise.all(
    SURFACES.map(async ({ name }) => ({
      name,
      gives: `${name} panes`,
      ...(await DRIVERS[name]()).driver.program,
    })),
  );
  const programs = [...multiplexers, ...PROGRAMS];
  return [checkNode(), pty, ...(await Promise.all(programs.map((program) => checkProgram(program, where))))];
}

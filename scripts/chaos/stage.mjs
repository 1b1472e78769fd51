import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { kill, processesWith } from "./processes.mjs";

/** One round's folder, its private tmux server, and the processes that belong to them. */
export class Stage {
  // Short, because a socket's path is.
  folder = realpathSync(mkdtempSync("/tmp/pw-chaos-"));
  /** The run's, once `findSocketFolder` has been called. */
  socketFolder = null;
  #cli;
  #project;
  #env;
  #inPane = {};

  /** `project` is the folder within the round's in which paneward runs. */
  constructor(cli, project) {
    this.#cli = cli;
    this.#project = this.path(project);
    mkdirSync(this.#project, { recursive: true });
    // Every process of a run inherits TMPDIR, the runner and the keeper too, so it marks this round's own.
    this.#env = { PATH: process.env.PATH, HOME: this.folder, TMPDIR: this.path("tmp"), LANG: "C.UTF-8" };
    mkdirSync(this.#env.TMPDIR);
    writeFileSync(this.path("ledger"), "");
  }

  path(...names) {
    return join(this.folder, ...names);
  }

  inProject(name) {
    return join(this.#project, name);
  }

  /** Runs the audit's own git, which does not carry the round's mark, and so is never killed. */
  async git(...args) {
    const { TMPDIR: _mark, ...env } = this.#env;
    return (await execa("git", args, { cwd: this.#project, env, extendEnv: false })).stdout;
  }

  #run(program, args, env) {
    const options = {
      cwd: this.#project,
      env,
      extendEnv: false,
      reject: false,
      stdin: "ignore",
      timeout: 120_000,
    };
    return execa(program, args, options);
  }

  tmux(...args) {
    return this.#run("tmux", ["-u", "-f", "/dev/null", "-S", this.path("tmux"), ...args], this.#env);
  }

  /** Runs the CLI as from the user's own pane. */
  paneward(...args) {
    return this.#run(process.execPath, [this.#cli, ...args], { ...this.#env, ...this.#inPane });
  }

  panewardInNewWindow(...args) {
    return this.tmux("new-window", "-d", "-c", this.#project, process.execPath, this.#cli, ...args);
  }

  /** Gives whether there is a new server. */
  async ensureServer() {
    if ((await this.tmux("has-session", "-t", "=user")).exitCode === 0) return false;
    const session = [
      "new-session",
      "-d",
      "-s",
      "user",
      "-x",
      "200",
      "-y",
      "60",
      "-P",
      "-F",
      "#{pid} #{pane_id}",
    ];
    const { exitCode, stdout } = await this.tmux(...session, "tail", "-f", "/dev/null");
    const [pid, pane] = stdout.split(" ");
    if (exitCode === 0) this.#inPane = { TMUX: `${this.path("tmux")},${pid},0`, TMUX_PANE: pane };
    return exitCode === 0;
  }

  /** The panes that show the run's workers. */
  async panes() {
    const { stdout } = await this.tmux("list-panes", "-a", "-F", "#{pane_id} #{pane_start_command}");
    return stdout.split("\n").flatMap((line) => (line.includes("view.cjs") ? line.split(" ", 1) : []));
  }

  processes() {
    return processesWith(`TMPDIR=${this.#env.TMPDIR}`);
  }

  /** Those that run one of paneward's programs, such as "keeper.cjs". */
  running(program) {
    return this.processes().filter(({ argv }) => argv[1]?.endsWith(`/${program}`));
  }

  /** Only a keeper's arguments name it, so it stays null for a run that is over before any fault. */
  findSocketFolder() {
    const [keeper] = this.running("keeper.cjs");
    if (!keeper) return;
    this.socketFolder = keeper.argv.find((word) => /\/paneward-[0-9a-f]+$/.test(word));
    if (!this.socketFolder) throw new Error("The keeper's arguments no longer name its socket folder.");
  }

  servers() {
    const pid = Number(this.#inPane.TMUX?.split(",")[1]);
    return this.processes().filter((candidate) => candidate.pid === pid);
  }

  events() {
    let text = "";
    try {
      text = readFileSync(this.inProject(".paneward/runs/chaos/events.jsonl"), "utf8");
    } catch {
      // The run has not begun.
    }
    return text.split("\n").flatMap((line) => {
      try {
        return [JSON.parse(line)];
      } catch {
        return [];
      }
    });
  }

  killAll() {
    for (let left = this.processes(); left.length > 0; left = this.processes()) left.forEach(kill);
  }

  dispose({ keepFolder }) {
    this.killAll();
    for (const path of [this.socketFolder, !keepFolder && this.folder].filter(Boolean))
      rmSync(path, { recursive: true, force: true });
  }
}

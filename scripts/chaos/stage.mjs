import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { execa } from "execa";
import { mountDisk } from "./disk.mjs";
import { note, readLedger } from "./ledger.mjs";
import { isAlive, kill, processesWith, signal, socketPathsOf } from "./processes.mjs";

/** One round's folder, disk, clock and private multiplexer, and the processes that belong to them. */
export class Stage {
  // Short, because a socket's path is.
  folder = realpathSync(mkdtempSync("/tmp/pw-chaos-"));
  /** The run's, once `findSocketFolder` has met a keeper. */
  socketFolder = null;
  // Every process of a run inherits TMPDIR, the runner and the keeper too, so it marks this round's own.
  env = { PATH: process.env.PATH, HOME: this.folder, TMPDIR: this.path("tmp"), LANG: "C.UTF-8" };
  /** Where paneward runs. */
  project = this.path("project");
  disk = null;
  #cli;
  #runner;
  #events = [];
  #journalBytesRead = 0;
  #background = [];
  #cleanUps = [];
  #isDisposed = false;

  constructor(cli, Surface) {
    this.#cli = cli;
    mkdirSync(this.project);
    mkdirSync(this.env.TMPDIR);
    writeFileSync(this.path("ledger"), "");
    writeFileSync(this.path("clock"), "0");
    this.surface = new Surface(this);
  }

  /** Puts the run's folder on a small disk, where the system allows that. */
  mountDisk() {
    this.disk = mountDisk(this.inProject(".paneward"));
  }

  path(...names) {
    return join(this.folder, ...names);
  }

  inProject(name) {
    return join(this.project, name);
  }

  /** Runs the audit's own git, which does not carry the round's mark, and so is never killed. */
  async git(...args) {
    const { TMPDIR: _mark, ...env } = this.env;
    return (await execa("git", args, { cwd: this.project, env, extendEnv: false })).stdout;
  }

  /** Runs a program as one of the round's own. */
  async run(program, args, variables = {}) {
    if (this.#isDisposed) throw new Error("The round is over.");
    const env = { ...this.env, ...variables };
    const options = { extendEnv: false, reject: false, stdin: "ignore", timeout: 120_000 };
    return execa(program, args, { ...options, cwd: this.project, env, killSignal: "SIGKILL" });
  }

  /** Runs the CLI as from the user's own pane. What it says is kept, for whoever reads a failed round. */
  async paneward(...args) {
    const ran = await this.run(process.execPath, [this.#cli, ...args], this.surface.callerEnv);
    const story = `${new Date().toISOString()} ${args.join(" ")}: ${ran.exitCode ?? ran.signal} ${ran.stderr}\n`;
    if (!this.#isDisposed) writeFileSync(this.path("commands"), story, { flag: "a" });
    return ran;
  }

  panewardInForeground(...args) {
    return this.surface.runInForeground([process.execPath, this.#cli, ...args]);
  }

  processes() {
    return processesWith(`TMPDIR=${this.env.TMPDIR}`);
  }

  /**
   * Those that run one of paneward's programs, such as "keeper.cjs". A child that is being started shows its parent's
   * command line for a moment. It is left out, or a fault that is meant for the keeper would hit a worker.
   */
  running(program) {
    return this.processes().filter(({ argv, isCopy }) => !isCopy && argv[1]?.endsWith(`/${program}`));
  }

  /** Asked ten times a second, so the process table is read only when the last runner has gone. */
  hasRunner() {
    if (!this.#runner || !isAlive(this.#runner)) [this.#runner] = this.running("runner.cjs");
    return this.#runner !== undefined;
  }

  /** It is found by a live keeper's socket, so it stays null for a run that is over before any fault. */
  findSocketFolder() {
    const [socket] = this.socketFolder ? [] : this.running("keeper.cjs").flatMap(socketPathsOf);
    if (socket) this.socketFolder = dirname(socket);
  }

  ledger() {
    return readLedger(this.path("ledger"));
  }

  note(what, taskId, detail) {
    note(this.path("ledger"), what, taskId, detail);
  }

  events() {
    const file = this.inProject(".paneward/runs/chaos/events.jsonl");
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) <= this.#journalBytesRead) return this.#events;
    const bytes = readFileSync(file);
    const end = bytes.lastIndexOf("\n") + 1;
    for (const line of bytes.toString("utf8", this.#journalBytesRead, end).split("\n")) {
      try {
        this.#events.push(JSON.parse(line));
      } catch {
        // A full disk has torn it.
      }
    }
    this.#journalBytesRead = end;
    return this.#events;
  }

  setClock(byMs) {
    writeFileSync(this.path("clock.next"), String(Number(readFileSync(this.path("clock"), "utf8")) + byMs));
    renameSync(this.path("clock.next"), this.path("clock"));
  }

  /** Lets something go on while the next faults fall. `settle` waits for it, and reports its failure. */
  meanwhile(promise) {
    promise.catch(() => {});
    this.#background.push(promise);
  }

  /** Ends a fault that lasts. */
  undoAfter(ms, undo) {
    this.meanwhile(pause(ms).then(undo));
  }

  settle() {
    return Promise.all(this.#background);
  }

  onDispose(cleanUp) {
    this.#cleanUps.push(cleanUp);
  }

  /** All are stopped first, as a power cut leaves none of them alive to see another die. */
  killAll() {
    for (const target of this.processes()) signal(target, "SIGSTOP");
    for (let left = this.processes(); left.length > 0; left = this.processes()) left.forEach(kill);
  }

  dispose({ keepFolder }) {
    this.#isDisposed = true;
    this.killAll();
    for (const cleanUp of this.#cleanUps) cleanUp();
    this.disk?.unmount({ keepFiles: keepFolder });
    for (const path of [this.socketFolder, !keepFolder && this.folder].filter(Boolean))
      rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  }
}

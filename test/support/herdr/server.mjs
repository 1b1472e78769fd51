import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const STAND_IN = [process.execPath, fileURLToPath(new URL("./stand-in.mjs", import.meta.url))];

export const CONFIG = `onboarding = false
[update]
version_check = false
manifest_check = false
`;

/** Sends one line, and gives the first line of the reply, or null if there is none. */
export function exchange(socket, line) {
  return new Promise((resolve, reject) => {
    const connection = connect(socket).setEncoding("utf8");
    let received = "";
    connection.write(`${line}\n`);
    connection.on("data", (chunk) => {
      received += chunk;
      if (!received.includes("\n")) return;
      connection.destroy();
      resolve(JSON.parse(received.split("\n")[0]));
    });
    connection.on("error", reject).on("close", () => resolve(null));
  });
}

export async function poll(what, look) {
  for (let tries = 0; tries < 3000; tries++) {
    if (await look()) return;
    await pause(20);
  }
  throw new Error(`Gave up waiting until ${what}.`);
}

function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended already.
  }
}

/** A herdr server, real or stand-in, with a home folder and a socket of its own, and no network checks. */
export class PrivateHerdr {
  // Not under TMPDIR: on macOS that leaves no room for the socket's path.
  home = realpathSync(mkdtempSync("/tmp/pw-herdr-"));
  socket = join(this.home, ".config/herdr/herdr.sock");
  pid = 0;
  #exited;

  constructor(program, extraEnv = {}) {
    this.program = program;
    this.env = { PATH: process.env.PATH, HOME: this.home, SHELL: "/bin/sh", LANG: "C.UTF-8", ...extraEnv };
    mkdirSync(dirname(this.socket), { recursive: true });
    writeFileSync(join(dirname(this.socket), "config.toml"), CONFIG);
    // The successor in a hand-off is no child of ours, so every server says who it is as it starts.
    this.launcher = join(this.home, "launch");
    const command = program.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
    writeFileSync(this.launcher, `#!/bin/sh\necho $$ >"$HOME/pid"\nexec ${command} "$@"\n`, { mode: 0o755 });
  }

  async start() {
    const child = spawn(this.launcher, ["server"], {
      env: this.env,
      cwd: this.home,
      stdio: "ignore",
      detached: true,
    });
    this.#exited = once(child, "exit");
    await this.ready();
    return this;
  }

  /** Waits for a server that was started through `launcher`. */
  async ready() {
    await poll("herdr answers", () => this.call("workspace.list").catch(() => null));
    this.pid = Number(readFileSync(join(this.home, "pid"), "utf8"));
  }

  async call(method, params = {}) {
    const reply = await exchange(this.socket, JSON.stringify({ id: "test", method, params }));
    if (!reply?.result) throw new Error(`${method}: ${JSON.stringify(reply)}`);
    return reply.result;
  }

  async handOff() {
    await this.call("server.live_handoff", { import_exe: this.launcher });
    await this.ready();
  }

  async kill() {
    signal(this.pid, "SIGKILL");
    await this.#gone();
  }

  async stop() {
    await this.call("server.stop");
    await this.#gone();
  }

  freeze() {
    signal(this.pid, "SIGSTOP");
  }

  thaw() {
    signal(this.pid, "SIGCONT");
  }

  async destroy() {
    if (this.pid) await this.kill();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  async #gone() {
    const refused = ({ code }) => code === "ENOENT" || code === "ECONNREFUSED";
    await poll("herdr has gone", () => this.call("ping").then(() => false, refused));
    await this.#exited;
    this.pid = 0;
  }
}

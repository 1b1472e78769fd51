const USERS_PANE = ["tail", "-f", "/dev/null"];

export class Tmux {
  static program = "tmux";
  server = null;
  callerEnv = {};
  #stage;

  constructor(stage) {
    this.#stage = stage;
  }

  #call(...args) {
    return this.#stage.run("tmux", ["-u", "-f", "/dev/null", "-S", this.#stage.path("tmux"), ...args]);
  }

  async start() {
    const session = ["new-session", "-d", "-x", "200", "-y", "60", "-P", "-F", "#{pid} #{pane_id}"];
    const { exitCode, stdout } = await this.#call(...session, ...USERS_PANE);
    if (exitCode !== 0) return;
    const [pid, pane] = stdout.split(" ");
    this.server = this.#stage.processes().find((candidate) => candidate.pid === Number(pid)) ?? null;
    this.callerEnv = { TMUX: `${this.#stage.path("tmux")},${pid},0`, TMUX_PANE: pane };
  }

  async panes() {
    const { stdout } = await this.#call("list-panes", "-a", "-F", "#{pane_id} #{pane_start_command}");
    return stdout.split("\n").flatMap((line) => (line.includes("view.cjs") ? line.split(" ", 1) : []));
  }

  async closePane(id) {
    return (await this.#call("kill-pane", "-t", id)).exitCode === 0;
  }

  async shutDown() {
    return (await this.#call("kill-server")).exitCode === 0;
  }

  runInForeground(argv) {
    return this.#call("new-window", "-d", "-c", this.#stage.project, ...argv);
  }

  isTheUsers({ argv }) {
    return /(^|\/)tmux/.test(argv[0]) || argv.join(" ").startsWith(USERS_PANE.join(" "));
  }
}

import { gate, kill, Project } from "../support/project.js";

/** A script that hands its variables to the test, which then acts as its worker, and idles until its gate opens. */
export const puppet = (id) =>
  `env | grep ^PANEWARD_ > ${id}.$PANEWARD_ATTEMPT.part; mv ${id}.$PANEWARD_ATTEMPT.part ${id}.$PANEWARD_ATTEMPT.env; ${gate(id)}`;

/** The team's keys that make task "lead" an agent's, with a puppet for the agent. */
export const puppetAgent = {
  agents: { fake: { command: puppet("lead") } },
  tasks: { lead: { agent: "fake", prompt: "Lead." } },
};

/** A project whose run r1 is detached, so that nothing replaces a runner that the test kills. */
export class Stage extends Project {
  static async open(team, options = {}) {
    const stage = new Stage(team, options);
    await stage.ok("run", "--detach", "--run-id", "r1");
    return stage;
  }

  /** Runs an operator's command that must succeed, and gives its JSON. */
  async ok(...args) {
    const { code, stdout, stderr } = await this.cli([...args, "--json"]);
    if (code !== 0) throw new Error(`paneward ${args.join(" ")} exited ${code}: ${stdout}${stderr}`);
    return JSON.parse(stdout);
  }

  async envOf(id, attempt = 1) {
    const lines = (await this.written(`${id}.${attempt}.env`)).split("\n");
    return Object.fromEntries(lines.map((line) => line.split(/=(.*)/, 2)));
  }

  /** Gives a function that starts the CLI as a puppet's worker. */
  async worker(id, attempt = 1) {
    const env = await this.envOf(id, attempt);
    return (...args) => this.start(args, { env });
  }

  killRunner() {
    return kill(this.events("runner.started").at(-1).data.pid);
  }

  async finished() {
    await this.event("run.finished");
    return this.status();
  }
}

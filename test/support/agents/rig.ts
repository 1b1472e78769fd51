import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, onTestFinished } from "vitest";
import { Project } from "../project.js";
import { Tmux } from "../tmux.js";
import { until } from "../until.js";
import { ACCOUNTS } from "./accounts.js";
import { startModelApi } from "./model-api.js";

export const AGENTS = ["claude", "codex", "pi", "oldPi"];
export const BOTH_SURFACES = ["tmux", "headless"];
export const PROMPT = "Polish the brass.";

const PATIENCE_MS = 150_000;

export const count = (text, part) => text.split(part).length - 1;

/** A run of the built CLI with real agents. Unless another is named, a method is about the task `work`. */
class AgentRun {
  constructor(project, tmux, requests) {
    Object.assign(this, { project, tmux, requests, dir: project.dir });
  }

  /** A file's text, or null when it is not there. */
  read(name) {
    return existsSync(this.project.path(name)) ? this.project.read(name) : null;
  }

  events(type = null, match = {}) {
    return this.project.events(type, match);
  }

  /** As `until`, with the journal's end and the pane's screen in the error. */
  async until(what, look) {
    try {
      return await until(
        what,
        () => look() || (this.events("run.finished").length > 0 && (look() || this.#tooLate(what))),
        PATIENCE_MS,
      );
    } catch (error) {
      throw new Error(`${error.message}\n${this.#story()}`);
    }
  }

  #tooLate(what) {
    throw new Error(`The run finished before ${what}.`);
  }

  #story() {
    const lines = this.events().map(({ type, data }) => `${type} ${JSON.stringify(data).slice(0, 400)}`);
    const screens = this.tmux?.panes().map((pane) => this.tmux.screen(pane)) ?? [];
    return [...lines.slice(-30), ...screens].join("\n");
  }

  event(type, match = {}) {
    return this.until(`the journal has ${type} ${JSON.stringify(match)}`, () => this.events(type, match)[0]);
  }

  requested(times) {
    return this.until(`the API has had ${times} requests`, () => this.requests.length >= times);
  }

  turnEnds(result) {
    return this.event("agent.turn_ended", { result });
  }

  /** The file in which the agent keeps its session, once that holds `text`. */
  saved(text) {
    const files = () => this.events("agent.session").flatMap(({ data }) => data.recordFile ?? []);
    const holdsText = (file) => existsSync(file) && readFileSync(file, "utf8").includes(text);
    return this.until(`the agent has saved ${text}`, () => files().find(holdsText));
  }

  async cli(...args) {
    const ran = await this.project.cli(args);
    expect(ran.code, ran.stderr).toBe(0);
    return ran;
  }

  task(id = "work") {
    return this.project.task(id);
  }

  /** Waits for the event that leaves the task waiting, and gives what it waits for. */
  async waitsAfter(type) {
    await this.event(type);
    const task = await this.task();
    expect(task.status, this.#story()).toBe("waiting");
    return task.waiting;
  }

  async ends(id = "work") {
    await this.event("run.finished");
    return this.task(id);
  }

  async succeeds(id = "work") {
    const task = await this.ends(id);
    expect(task.status, this.#story()).toBe("succeeded");
    return task;
  }

  async approvals() {
    return (await this.cli("approvals", "--json")).json.approvals;
  }

  /** The id of the held call whose summary has this text. */
  async held(text) {
    const find = () => this.events("approval.requested").find(({ data }) => data.summary.includes(text));
    return (await this.until(`${text} is held`, find)).data.id;
  }

  get pane() {
    return this.events("surface.spawned")[0].data.paneId;
  }

  closePane() {
    this.tmux.call("kill-pane", "-t", this.pane);
  }

  screen() {
    return this.tmux.screen(this.pane);
  }

  shows(pattern) {
    return this.until(`the pane shows ${pattern}`, () => pattern.test(this.screen()));
  }

  press(...keys) {
    this.tmux.keys(this.pane, ...keys);
  }

  async type(text) {
    this.press("-l", text);
    await this.shows(new RegExp(text));
  }

  /**
   * A UI ignores keys for a moment after it draws a dialog, and takes an Enter soon after text for a paste.
   * A key that does harm when pressed twice needs an `apartMs` that outlasts any redraw.
   */
  async pressUntil(key, what, look, apartMs = 2000) {
    let nextPressMs = 0;
    await this.until(what, () => {
      if (look()) return true;
      if (Date.now() < nextPressMs) return false;
      nextPressMs = Date.now() + apartMs;
      this.press(key);
      return false;
    });
  }
}

/** What keeps a task's `npm` off the network. */
const NPM_OFFLINE = { npm_config_offline: "true", npm_config_update_notifier: "false" };

/**
 * Makes a repository with a team.yaml whose task `work` is given to `agent`, with `script` as its model. `others`
 * gives the scripts of further agents. Every agent has a throwaway HOME, a made-up key and an API on loopback, and
 * is named by its path.
 */
export async function prepareAgent(agent, options) {
  const { script, others = {}, surface = "headless", trusted = true, files = {} } = options;
  const tmux = surface === "tmux" ? new Tmux() : null;
  const PATH = `${dirname(process.execPath)}:${process.env.PATH}`;
  const project = new Project(null, { env: { PATH, TERM: "xterm-256color", ...NPM_OFFLINE, ...tmux?.env } });
  for (const [name, text] of Object.entries(files)) project.write(name, text);
  project.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
  for (const args of [["init"], ["add", "."], ["commit", "--allow-empty", "-m", "Start"]])
    execFileSync("git", args, { cwd: project.dir, env: project.env, stdio: "pipe" });

  const agents = { ...options.agents };
  const apis = {};
  for (const [name, itsScript] of Object.entries({ [agent]: script, ...others })) {
    apis[name] = await startModelApi(itsScript);
    onTestFinished(apis[name].close);
    agents[name] = ACCOUNTS[name]({
      home: project.env.HOME,
      url: apis[name].url,
      trusted: trusted && project.dir,
    });
  }
  Object.assign(agents[agent], options.definition);
  Object.assign(agents[agent].env, options.env);
  const tasks = { work: { agent, prompt: PROMPT, ...options.task }, ...options.tasks };
  project.write(
    "team.yaml",
    JSON.stringify({ surface, approvals: { mode: "auto" }, agents, tasks, ...options.team }),
  );
  return new AgentRun(project, tmux, apis[agent].requests);
}

/** As `prepareAgent`, and starts the run. */
export async function startAgent(agent, options) {
  const run = await prepareAgent(agent, options);
  // A script may need the run as soon as the agent starts, so nothing is awaited from here on.
  run.foreground = run.project.run();
  return run;
}

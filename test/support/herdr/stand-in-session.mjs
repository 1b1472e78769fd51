import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { setTimeout as pause } from "node:timers/promises";
import pty from "node-pty";

const DIGITS = "123456789ABCDEFGHJKMNPQRSTVWXYZ0";
const SIGNAL_GAP_MS = 260;

/** Its message is the code of an error reply. */
export class Refusal extends Error {}

function encode(number) {
  return number === 0 ? "" : encode(Math.floor((number - 1) / 32)) + DIGITS[(number - 1) % 32];
}

export function leaves(node) {
  return node.type === "pane" ? [node] : [...leaves(node.first), ...leaves(node.second)];
}

/** The tree with `pane` swapped for `other`. With none, the pane's sibling takes their split's place. */
export function replace(node, pane, other) {
  if (node.type === "pane") return node === pane ? other : node;
  const [first, second] = [replace(node.first, pane, other), replace(node.second, pane, other)];
  return first && second ? { ...node, first, second } : (first ?? second);
}

/** The stand-in's workspaces, tabs and panes, and the processes in them. It emits `event` for subscribers. */
export class Session extends EventEmitter {
  workspaces = [];
  activeWorkspaceId = null;
  lastWorkspace = 0;
  #aliases = new Map();
  #terminals = new Map();
  #socketPath;

  constructor(socketPath) {
    super();
    this.#socketPath = socketPath;
  }

  tabs = () => this.workspaces.flatMap((workspace) => workspace.tabs);
  panes = () => this.tabs().flatMap((tab) => leaves(tab.root));
  tabOf = (pane) => this.tabs().find((tab) => leaves(tab.root).includes(pane));
  workspaceOf = (tab) => this.workspaces.find((workspace) => workspace.tabs.includes(tab));
  terminalOf = (pane) => this.#terminals.get(pane);

  workspace(id) {
    return this.#find(this.workspaces, id, "workspace_not_found");
  }

  tab(id, code = "tab_not_found") {
    return this.#find(this.tabs(), id, code);
  }

  pane(id) {
    return this.#find(this.panes(), this.#aliases.get(id)?.id ?? id, "pane_not_found");
  }

  #find(things, id, code) {
    const found = things.find((thing) => thing.id === id);
    if (!found) throw new Refusal(code);
    return found;
  }

  addWorkspace() {
    const workspace = { id: `w${encode(++this.lastWorkspace)}`, tabs: [], lastTab: 0, lastPane: 0 };
    this.workspaces.push(workspace);
    this.activeWorkspaceId ??= workspace.id;
    return workspace;
  }

  /** The workspaces that a request to close this one closes: a worktree group goes with its parent. */
  closedWith(workspace) {
    const { worktree } = workspace;
    if (!worktree || worktree.is_linked_worktree) return [workspace];
    return this.workspaces.filter((other) => other.worktree?.repo_key === worktree.repo_key);
  }

  /** Gives the pane its id in a workspace that it has just entered. */
  number(pane, workspace) {
    if (pane.id) this.#aliases.set(pane.id, pane);
    pane.id = `${workspace.id}:p${encode(++workspace.lastPane)}`;
    return pane;
  }

  addTab(workspace, pane, label) {
    const id = `${workspace.id}:t${encode(++workspace.lastTab)}`;
    const tab = { id, label: label ?? String(workspace.tabs.length + 1), root: pane, zoomed: false };
    tab.focusedPaneId = pane.id;
    workspace.tabs.push(tab);
    workspace.activeTabId ??= id;
    return tab;
  }

  focus(pane) {
    const tab = this.tabOf(pane);
    tab.focusedPaneId = pane.id;
    this.workspaceOf(tab).activeTabId = tab.id;
    this.activeWorkspaceId = this.workspaceOf(tab).id;
  }

  /** Takes a pane out of its tab. A tab or a workspace that is left empty goes too. */
  detach(pane) {
    const tab = this.tabOf(pane);
    const workspace = this.workspaceOf(tab);
    tab.root = replace(tab.root, pane, undefined);
    tab.zoomed = false;
    if (tab.root) {
      if (tab.focusedPaneId === pane.id) tab.focusedPaneId = leaves(tab.root)[0].id;
      return;
    }
    workspace.tabs = workspace.tabs.filter((other) => other !== tab);
    if (workspace.activeTabId === tab.id) workspace.activeTabId = workspace.tabs.at(-1)?.id;
    if (workspace.tabs.length > 0) return;
    this.workspaces = this.workspaces.filter((other) => other !== workspace);
    if (this.activeWorkspaceId === workspace.id) this.activeWorkspaceId = this.workspaces.at(-1)?.id ?? null;
  }

  run(pane, [file, ...args] = [process.env.SHELL], extraEnv = {}) {
    const tab = this.tabOf(pane);
    const env = {
      ...process.env,
      ...extraEnv,
      HERDR_ENV: "1",
      HERDR_SOCKET_PATH: this.#socketPath,
      HERDR_WORKSPACE_ID: this.workspaceOf(tab).id,
      HERDR_TAB_ID: tab.id,
      HERDR_PANE_ID: pane.id,
    };
    const child = pty.spawn(file, args, { name: "xterm-256color", cols: 94, rows: 39, cwd: env.HOME, env });
    const terminal = { id: `term_${randomUUID()}`, child, output: "", handedOff: false };
    terminal.exited = new Promise((resolve) => child.onExit(resolve));
    this.#terminals.set(pane, terminal);
    child.onData((text) => {
      terminal.output += text;
    });
    child.onExit(() => {
      if (!this.#terminals.delete(pane)) return;
      this.emit("event", "pane.exited");
      if (!terminal.handedOff) return this.detach(pane);
      this.run(pane);
      this.#terminals.get(pane).id = terminal.id;
      this.focus(pane);
    });
  }

  async hangUp(pane) {
    const { child, exited } = this.#terminals.get(pane);
    this.#terminals.delete(pane);
    for (const signal of ["SIGHUP", "SIGTERM", "SIGKILL"]) {
      try {
        process.kill(-child.pid, signal);
      } catch {
        child.kill(signal);
      }
      if (await Promise.race([exited, pause(SIGNAL_GAP_MS)])) return;
    }
  }

  handOff() {
    this.#aliases.clear();
    for (const terminal of this.#terminals.values()) {
      Object.assign(terminal, { id: `term_${randomUUID()}`, handedOff: true, report: undefined });
    }
  }

  serialize() {
    const { workspaces, activeWorkspaceId, lastWorkspace } = this;
    return JSON.stringify({ workspaces, activeWorkspaceId, lastWorkspace });
  }

  restore(json) {
    Object.assign(this, JSON.parse(json));
    for (const pane of this.panes()) this.run(pane);
  }
}

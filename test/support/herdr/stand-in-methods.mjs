import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { leaves, Refusal, replace } from "./stand-in-session.mjs";

function argvOf(pid) {
  try {
    if (process.platform === "linux")
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").slice(0, -1);
    return execFileSync("ps", ["-ww", "-o", "args=", "-p", `${pid}`], { encoding: "utf8" })
      .trim()
      .split(" ");
  } catch {
    return [];
  }
}

function describeNode(node) {
  if (node.type === "pane") return { type: "pane", pane_id: node.id, label: node.label };
  return { ...node, first: describeNode(node.first), second: describeNode(node.second) };
}

/** The stand-in's answers. Each has only fields that the real reply has too. */
export function methodsOf(session, { confirmsClose }) {
  const isActive = (tab) => session.workspace(session.activeWorkspaceId).activeTabId === tab.id;
  const placeOf = (tab) => ({ workspace_id: session.workspaceOf(tab).id, tab_id: tab.id });
  const describeWorkspace = ({ id, worktree }) => ({
    workspace_id: id,
    focused: id === session.activeWorkspaceId,
    worktree,
  });
  const describeTab = (tab) => ({
    ...placeOf(tab),
    label: tab.label,
    focused: isActive(tab),
    pane_count: leaves(tab.root).length,
  });
  const describeLayout = (tab) => ({ ...placeOf(tab), zoomed: tab.zoomed, root: describeNode(tab.root) });

  function describePane(pane) {
    const tab = session.tabOf(pane);
    const { id, report } = session.terminalOf(pane);
    return {
      ...placeOf(tab),
      pane_id: pane.id,
      terminal_id: id,
      focused: isActive(tab) && tab.focusedPaneId === pane.id,
      label: pane.label,
      agent: report?.agent,
      agent_status: report?.state === "idle" && !isActive(tab) ? "done" : (report?.state ?? "unknown"),
    };
  }

  function openTab(workspace, tabLabel, { command, label, env } = {}) {
    const pane = session.number({ type: "pane", label }, workspace);
    const tab = session.addTab(workspace, pane, tabLabel);
    session.run(pane, command, env);
    return tab;
  }

  const panesOf = (workspace) => workspace.tabs.flatMap((tab) => leaves(tab.root));

  async function closePanes(panes, event) {
    const workspace = session.workspaceOf(session.tabOf(panes[0]));
    const emptied = panesOf(workspace).length === panes.length ? session.closedWith(workspace) : [];
    if (emptied.length > 1 && confirmsClose) throw new Refusal("confirmation_required");
    const closing = emptied.length > 0 ? emptied.flatMap(panesOf) : panes;
    for (const pane of closing) session.detach(pane);
    session.emit("event", event);
    await Promise.all(closing.map((pane) => session.hangUp(pane)));
  }

  function move(pane, { type, tab_id, target_pane_id, split, ratio = 0.5 }) {
    const source = session.tabOf(pane);
    const tab = type === "tab" ? session.tab(tab_id) : undefined;
    if (source.zoomed || tab?.zoomed) return { changed: false, reason: "zoomed_tab" };
    if (source === tab) return { changed: false, reason: "same_tab" };
    const target = tab && leaves(tab.root).find(({ id }) => id === (target_pane_id ?? tab.focusedPaneId));
    if (tab && !target) throw new Refusal("target_pane_not_found");
    const from = session.workspaceOf(source);
    session.detach(pane);
    const to = tab ? session.workspaceOf(tab) : session.addWorkspace();
    if (to !== from) session.number(pane, to);
    if (!tab) session.addTab(to, pane);
    else
      tab.root = replace(tab.root, target, {
        type: "split",
        direction: split,
        ratio,
        first: target,
        second: pane,
      });
    session.emit("event", "pane.moved");
    return { changed: true };
  }

  const workspaceMethods = {
    "workspace.create": ({ focus }) => {
      const workspace = session.addWorkspace();
      const { root } = openTab(workspace);
      if (focus) session.focus(root);
      return { workspace: describeWorkspace(workspace), root_pane: describePane(root) };
    },
    "workspace.list": () => ({ workspaces: session.workspaces.map(describeWorkspace) }),
    "tab.list": () => ({ tabs: session.tabs().map(describeTab) }),
    "tab.rename": ({ tab_id, label }) => ({
      tab: describeTab(Object.assign(session.tab(tab_id), { label })),
    }),
    "tab.close": ({ tab_id }) => closePanes(leaves(session.tab(tab_id).root), "tab.closed"),
    "tab.create": ({ workspace_id }) => {
      const tab = openTab(session.workspace(workspace_id));
      return { tab: describeTab(tab), root_pane: describePane(tab.root) };
    },
    // It makes the group of workspaces, and leaves git out.
    "worktree.create": ({ workspace_id }) => {
      const parent = session.workspace(workspace_id);
      parent.worktree = { repo_key: parent.id, checkout_path: process.env.HOME, is_linked_worktree: false };
      const workspace = session.addWorkspace();
      workspace.worktree = { ...parent.worktree, is_linked_worktree: true };
      openTab(workspace);
      return { workspace: describeWorkspace(workspace) };
    },
    "notification.show": () => ({ shown: false, reason: "disabled" }),
  };

  const layoutMethods = {
    "layout.apply": ({ workspace_id = session.activeWorkspaceId, tab_label, root }) => {
      const workspace = session.workspace(workspace_id);
      if (root.command?.length === 0) throw new Refusal("invalid_layout");
      const file = root.command?.[0];
      if (file?.startsWith("/") && !existsSync(file)) {
        workspace.lastTab++;
        throw new Refusal("layout_apply_failed");
      }
      return { layout: describeLayout(openTab(workspace, tab_label, root)) };
    },
    "layout.export": ({ tab_id }) => ({ layout: describeLayout(session.tab(tab_id, "layout_not_found")) }),
    "layout.set_split_ratio": ({ tab_id, path, ratio }) => {
      const tab = session.tab(tab_id, "layout_not_found");
      const split = path.reduce((node, isSecond) => (isSecond ? node?.second : node?.first), tab.root);
      if (split?.type !== "split") throw new Refusal("split_not_found");
      split.ratio = Math.min(0.9, Math.max(0.1, ratio));
      return { layout: describeLayout(tab) };
    },
  };

  // Each of these is given the pane that the request names.
  const paneMethods = {
    "pane.get": (pane) => ({ pane: describePane(pane) }),
    "pane.current": (pane) => ({ pane: describePane(pane) }),
    "pane.close": (pane) => closePanes([pane], "pane.closed"),
    "pane.rename": (pane, { label }) => ({ pane: describePane(Object.assign(pane, { label })) }),
    "pane.move": (pane, { destination }) => ({
      move_result: { ...move(pane, destination), pane: describePane(pane) },
    }),
    "pane.focus": (pane) => {
      session.focus(pane);
      return { pane: describePane(pane) };
    },
    "pane.zoom": (pane, { mode }) => {
      const tab = session.tabOf(pane);
      session.focus(pane);
      const was = tab.zoomed;
      tab.zoomed = mode === "on" && tab.root.type === "split";
      return { zoom: { pane_id: pane.id, changed: was !== tab.zoomed, zoomed: tab.zoomed } };
    },
    "pane.process_info": (pane) => {
      const { pid } = session.terminalOf(pane).child;
      const foreground_processes = [{ pid, argv: argvOf(pid) }];
      return { process_info: { pane_id: pane.id, shell_pid: pid, foreground_processes } };
    },
    "pane.report_agent": (pane, report) => {
      const terminal = session.terminalOf(pane);
      if (report.agent.trim() === "") throw new Refusal("invalid_agent");
      if (terminal.report?.seq === undefined || report.seq > terminal.report.seq) terminal.report = report;
    },
    "pane.read": (pane) => ({
      read: {
        pane_id: pane.id,
        text: stripVTControlCharacters(session.terminalOf(pane).output).replaceAll("\r", ""),
      },
    }),
    "pane.send_text": (pane, { text }) => session.terminalOf(pane).child.write(text),
  };

  return {
    ...workspaceMethods,
    ...layoutMethods,
    "pane.list": () => ({ panes: session.panes().map(describePane) }),
    ...Object.fromEntries(
      Object.entries(paneMethods).map(([name, method]) => [
        name,
        (params) => method(session.pane(params.pane_id ?? params.caller_pane_id), params),
      ]),
    ),
  };
}

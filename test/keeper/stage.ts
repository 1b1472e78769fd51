import { expect } from "vitest";
import { CLI, Project } from "../support/project.js";
import { Tmux } from "../support/tmux.js";
import { until } from "../support/until.js";

const MODES = [
  "alternate_on",
  "cursor_flag",
  "insert_flag",
  "keypad_cursor_flag",
  "keypad_flag",
  "mouse_any_flag",
  "mouse_button_flag",
  "mouse_sgr_flag",
  "origin_flag",
  "wrap_flag",
  "scroll_region_upper",
  "scroll_region_lower",
];

export const format = (tmux, pane, text) => tmux.call("display-message", "-p", "-t", pane, text);

export const modesOf = (tmux, pane) =>
  format(tmux, pane, MODES.map((name) => `${name}=#{${name}}`).join(" "));

/** A row with the colours of its characters. How a blank came to be there does not show, and is left out. */
function cellsOf(captured) {
  const pen = new Map();
  const group = (code) => (code >= 30 ? Math.floor((code % 60) / 10) : `flag ${code}`);
  return captured.split("\n").map((row) => {
    let [cells, shown] = ["", ""];
    for (const [, codes, character] of row.matchAll(/\x1b\[([\d;:]*)m|\x1b\].*?\x1b\\|[\x0e\x0f]|(.)/gu)) {
      for (const [code] of codes?.matchAll(/[34]8;5;\d+|[34]8(;\d+){4}|[\d:]+/g) ?? []) {
        const usual = code.replace(
          /^([34])8;5;(\d|1[0-5])$/,
          (_, base, n) => base * 10 + Number(n) + (n < 8 ? 0 : 52),
        );
        if (code === "0") pen.clear();
        else if (code === "39" || code === "49") pen.delete(group(Number(code)));
        else pen.set(group(Number.parseInt(code, 10)), usual);
      }
      const style = character && character !== " " ? [...pen.values()].sort().join() : shown;
      cells += (style === shown ? "" : `«${style}»`) + (character ?? "");
      shown = style;
    }
    return cells.trimEnd();
  });
}

/** All that tmux can tell of what a pane shows. */
export function pictureOf(tmux, pane) {
  return {
    rows: cellsOf(tmux.call("capture-pane", "-p", "-e", "-t", pane))
      .join("\n")
      .trimEnd(),
    cursor: format(tmux, pane, "#{cursor_x},#{cursor_y}"),
    modes: modesOf(tmux, pane),
  };
}

export async function expectSamePicture(tmux, late, early) {
  let pictures = [];
  const agree = () => {
    pictures = [late, early].map((pane) => pictureOf(tmux, pane));
    return JSON.stringify(pictures[0]) === JSON.stringify(pictures[1]);
  };
  await until("both show the same", agree, 20_000).catch(() => {});
  expect(pictures[0]).toEqual(pictures[1]);
}

/** Runs `paneward attach` under a line of the person's own, in a new window with a pane of this size. */
export function attachIn(tmux, project, taskId, [cols, rows], beforehand = () => {}) {
  const script = 'read -r _; clear; echo own text; "$@"; echo "exit $?"; exec cat';
  const pane = tmux.window(["sh", "-c", script, "sh", process.execPath, CLI, "attach", taskId], {
    cwd: project.dir,
  });
  tmux.call("resize-window", "-t", pane, "-x", String(cols), "-y", String(rows));
  beforehand(pane);
  tmux.keys(pane, "Enter");
  return pane;
}

export const sizeOf = (tmux, pane) =>
  format(tmux, pane, "#{pane_width} #{pane_height}").split(" ").map(Number);

/** A live run in a tmux of 80x24. Unless another is named, a method is about the task `a`. */
export class Stage {
  constructor(team, { config = "", env = {}, files = {} } = {}) {
    this.tmux = new Tmux({ size: [80, 24], config });
    this.project = new Project({ layout: "windows", ...team }, { env: { ...this.tmux.env, ...env } });
    for (const [name, text] of Object.entries(files)) this.project.write(name, text);
    this.run = this.project.run();
  }

  async pane(taskId = "a", nth = 1) {
    const { paneId } = (await this.project.event("surface.spawned", { taskId }, { nth })).data;
    await this.project.event("worker.started", { taskId });
    return paneId;
  }

  attach(size = [80, 24], taskId = "a") {
    return attachIn(this.tmux, this.project, taskId, size);
  }

  /** Attaches in a terminal of the same size as another. */
  attachLike(pane) {
    return this.attach(sizeOf(this.tmux, pane));
  }
}

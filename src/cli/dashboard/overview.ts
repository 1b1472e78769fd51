import { foremostTasks } from "../../core/dashboard/runs.js";
import { detailOf, rowOf } from "../../core/dashboard/tasks.js";
import { plural } from "../../core/format.js";
import { statusWords } from "../../core/report/facts.js";
import type { Task } from "../../core/state.js";
import { LOOKS } from "../render/style.js";
import { tail } from "../render/width.js";
import type { AllBoards } from "./all-boards.js";
import { type Key, moved } from "./keys.js";
import { detailLines, nameWidth, tableLines } from "./rows.js";
import { type Line, lineWidth, spread } from "./text.js";
import type { Shown, View } from "./view.js";

/** A task of a run, or a run that has none yet. */
interface Entry {
  shown: Shown;
  task: Task | undefined;
}

const isSame = (a: Entry, b: Entry | undefined): boolean => a.shown === b?.shown && a.task === b.task;

function titleLine(runs: Shown[], width: number): Line {
  const live = runs.filter(({ board }) => !board.run.endedAt).length;
  const needs = runs.reduce((sum, { board }) => sum + board.survey.blocked.length, 0);
  const text = `${plural(needs, "task")} ${needs === 1 ? "needs" : "need"} a person`;
  return spread(
    [
      ["All projects", "bold"],
      [`  ${plural(live, "live run")}`, "dim"],
    ],
    needs > 0 ? [[text, "yellow", "bold"]] : [],
    width,
  );
}

function runLine({ place = "", board: { run, survey } }: Shown, listed: number, width: number): Line {
  const total = survey.inOrder.length;
  const facts: Line = [
    [listed < total ? `${listed} of ${total} tasks  ` : "", "dim"],
    [statusWords(run.status), LOOKS[run.status].tone],
  ];
  return spread([[tail(place, width - lineWidth(facts) - 2), "bold"]], facts, width);
}

/** The tasks of every project's runs in one list, each under its run. */
export class Overview implements View {
  readonly ticks = true;
  readonly #boards: AllBoards;
  #chosen: Entry | undefined;
  #entries: Entry[] = [];
  #page = 1;
  #top = 0;

  constructor(boards: AllBoards) {
    this.#boards = boards;
    this.refresh();
  }

  get runs(): Shown[] {
    return this.#boards.runs;
  }

  get #selection(): Entry | undefined {
    return this.#entries.find((entry) => isSame(entry, this.#chosen)) ?? this.#entries[0];
  }

  get current(): Shown | undefined {
    return this.#selection?.shown;
  }

  get selected(): Task | undefined {
    return this.#selection?.task;
  }

  get #at(): number {
    return Math.max(
      0,
      this.#entries.findIndex((entry) => isSame(entry, this.#chosen)),
    );
  }

  refresh(): void {
    const chosen = this.#chosen;
    this.#boards.refresh(chosen?.shown);
    this.#entries = this.runs.flatMap((shown): Entry[] => {
      const { survey, run } = shown.board;
      const tasks = foremostTasks(survey, !run.endedAt, shown === chosen?.shown ? chosen.task : undefined);
      return tasks.length > 0 ? tasks.map((task) => ({ shown, task })) : [{ shown, task: undefined }];
    });
  }

  release(): void {
    this.#chosen = undefined;
  }

  move(key: Key): void {
    const to = moved(key, this.#at, this.#page, this.#entries.length - 1);
    if (to !== null) this.#chosen = this.#entries[to];
  }

  chooseNextInTrouble(): boolean {
    const after = this.#at + 1;
    const next = [...this.#entries.slice(after), ...this.#entries.slice(0, after)].find(
      ({ shown, task }) => task && (task.phase === "failed" || shown.board.survey.blocked.includes(task)),
    );
    this.#chosen = next ?? this.#chosen;
    return next !== undefined;
  }

  /**
   * The lines of the entries that are in view, with a heading above each run's entries. At most `room` lines follow the
   * table's header.
   */
  #listLines(width: number, room: number): Line[] {
    const layout = {
      longestName: Math.max(...this.runs.map(({ board }) => board.longestName)),
      hasCosts: this.runs.some(({ board }) => board.survey.usage !== null),
    };
    const selection = this.#selection;
    const inSight = this.#entries.slice(this.#top, this.#top + this.#page);
    const lines = inSight.flatMap((entry, index): Line[] => {
      const { shown, task } = entry;
      const { board } = shown;
      const listed = this.#entries.filter((other) => other.shown === shown).length;
      const heading = inSight[index - 1]?.shown === shown ? [] : [runLine(shown, listed, width)];
      if (!task)
        return [
          ...heading,
          [
            [entry === selection ? "❯ " : "  ", "bold"],
            ["No tasks yet.", "dim"],
          ],
        ];
      const row = rowOf(board.scene(selection?.task), task);
      const name = board.shortName(row.name, nameWidth(width));
      return [...heading, ...tableLines([{ ...row, name }], layout, width).slice(1)];
    });
    return [...tableLines([], layout, width), ...lines.slice(0, room)];
  }

  /** How many entries fit from `top` on. */
  #fitting(top: number, room: number): number {
    const candidates = this.#entries.slice(top, top + room);
    let left = room;
    const over = candidates.findIndex(({ shown }, index) => {
      left -= candidates[index - 1]?.shown === shown ? 1 : 2;
      return left < 0;
    });
    return Math.max(1, over === -1 ? candidates.length : over);
  }

  lines(width: number, height: number): Line[] {
    const title = titleLine(this.runs, width);
    const selection = this.#selection;
    if (!selection) return [title, [], [["There are no runs yet. Start one with: paneward run", "dim"]]];
    const detailRows = height >= 18 ? Math.floor(height / 4) : 0;
    const room = Math.max(2, height - detailRows - 3);
    const [at, count] = [this.#at, this.#entries.length];
    this.#top = this.#fitting(0, room) === count ? 0 : Math.max(at - room, Math.min(this.#top, at));
    while (at >= this.#top + this.#fitting(this.#top, room)) this.#top++;
    this.#page = this.#fitting(this.#top, room);
    const range = this.#page < count ? `    ${this.#top + 1}-${this.#top + this.#page} of ${count}` : "";
    const list: Line[] = [title, ...this.#listLines(width, room), [[range, "dim"]]];
    const { shown, task } = selection;
    if (!task || detailRows === 0) return list;
    return [...list, ...detailLines(detailOf(shown.board.scene(task), task), width, height - list.length)];
  }
}

import { headerOf } from "../../core/dashboard/header.js";
import { foremost, nextInTrouble } from "../../core/dashboard/survey.js";
import { detailOf, rowOf } from "../../core/dashboard/tasks.js";
import type { Task } from "../../core/state.js";
import type { Board } from "./board.js";
import { headerLines } from "./header.js";
import { type Key, moved } from "./keys.js";
import { detailLines, nameWidth, tableLines } from "./rows.js";
import type { Line } from "./text.js";
import type { Shown, View } from "./view.js";

const FEWEST_DETAIL_ROWS = 3;

/** One run's tasks, and which is selected. */
export class TaskList implements View {
  readonly current: Shown;
  readonly runs: Shown[];
  readonly #board: Board;
  #chosen: Task | null = null;
  /** The tasks in the order in which they were last drawn, since keys act on what the person sees. */
  #order: Task[] = [];
  #page = 1;
  #top = 0;
  selected: Task | undefined;

  constructor(shown: Shown) {
    this.current = shown;
    this.runs = [shown];
    this.#board = shown.board;
  }

  get ticks(): boolean {
    return !this.#board.run.endedAt;
  }

  refresh(): void {
    this.#board.refresh();
  }

  release(): void {
    this.choose(null);
  }

  /** Selects a task. With null, the selection is automatic again, and follows the task that `foremost` picks. */
  choose(task: Task | null): void {
    this.#chosen = task;
    this.selected = task ?? foremost(this.#board.store.state, this.#board.survey);
  }

  move(key: Key): void {
    const from = this.selected ? this.#order.indexOf(this.selected) : 0;
    const to = moved(key, from, this.#page, this.#order.length - 1);
    if (to !== null) this.choose(this.#order[to] ?? null);
  }

  chooseNextInTrouble(): boolean {
    const next = nextInTrouble(this.#board.survey, this.selected);
    if (next) this.choose(next);
    return next !== undefined;
  }

  lines(width: number, height: number): Line[] {
    const { survey, longestName } = this.#board;
    this.choose(this.#chosen);
    const scene = this.#board.scene(this.selected);
    const shorten = (name: string): string => this.#board.shortName(name, nameWidth(width));
    const top = headerOf(scene, Math.max(1, Math.floor(height / 6)));
    const needs = top.needs.map((need) => ({ ...need, subject: shorten(need.subject ?? "") }));
    const header = [...headerLines({ ...top, needs }, width), ...(height >= 15 ? [[]] : [])];
    const room = Math.max(1, height - header.length - 1);
    const count = survey.inOrder.length;
    const fits = count <= room;
    const detailRows = fits ? room - count : room >= 12 ? Math.floor(room / 3) : 0;
    // Rows keep the team's order for as long as they all fit.
    this.#order = fits ? survey.inOrder : survey.byUrgency;
    this.#page = fits ? count : Math.max(1, room - detailRows - 1);

    const at = this.selected ? this.#order.indexOf(this.selected) : 0;
    const wanted = Math.max(at - this.#page + 1, Math.min(this.#chosen ? this.#top : 0, at));
    this.#top = Math.max(0, Math.min(wanted, count - this.#page));
    const shown = this.#order
      .slice(this.#top, this.#top + this.#page)
      .map((task) => rowOf(scene, task))
      .map((row) => ({ ...row, name: shorten(row.name) }));
    const range: Line = [
      [`    ${this.#top + 1}-${this.#top + shown.length} of ${count}, the most urgent first`, "dim"],
    ];
    const gap: Line[] = fits && detailRows > 5 ? [[]] : [];
    return [
      ...header,
      ...tableLines(shown, { longestName, hasCosts: survey.usage !== null }, width),
      ...(fits ? gap : [range]),
      ...(this.selected && detailRows >= FEWEST_DETAIL_ROWS
        ? detailLines(detailOf(scene, this.selected), width, detailRows - gap.length)
        : []),
    ];
  }
}

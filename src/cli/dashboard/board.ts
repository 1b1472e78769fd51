import type { Scene } from "../../core/dashboard/scene.js";
import { shortName } from "../../core/dashboard/short-names.js";
import { type Survey, surveyTasks } from "../../core/dashboard/survey.js";
import { nameOf } from "../../core/dashboard/words.js";
import { harmlessLine } from "../../core/plain-text.js";
import type { RunStatus } from "../../core/report/types.js";
import type { Task } from "../../core/state.js";
import { RunStore } from "../../journal/store.js";
import { widthOf } from "../render/width.js";
import { Outputs } from "./outputs.js";

/** Reads a run, and supplies the data from which the dashboard's model is built. */
export class Board {
  readonly store: RunStore;
  readonly outputs: Outputs;
  readonly reaches: Scene["reaches"];
  /** The run's status without its tasks. */
  run: RunStatus;
  survey: Survey;
  longestName = 0;
  readonly #names: string[] = [];
  readonly #shortNames = new Map<string, string>();

  constructor(runDir: string, reaches: Scene["reaches"]) {
    this.store = new RunStore(runDir);
    this.outputs = new Outputs(this.store);
    this.reaches = reaches;
    this.run = this.store.status({ withTasks: false });
    this.survey = this.#survey(0);
  }

  #survey(knownTasks: number): Survey {
    const survey = surveyTasks(this.store.state, Date.now());
    for (const name of survey.inOrder.slice(knownTasks).map(nameOf)) {
      this.longestName = Math.max(this.longestName, widthOf(harmlessLine(name)));
      this.#names.push(name);
      this.#shortNames.clear();
    }
    return survey;
  }

  /**
   * A short form of a task's name that still differs from the other names. Cached, since finding it reads every name.
   */
  shortName(name: string, width: number): string {
    const key = `${width} ${name}`;
    const short =
      this.#shortNames.get(key) ??
      shortName(name, this.#names, (text) => widthOf(harmlessLine(text)) <= width);
    this.#shortNames.set(key, short);
    return short;
  }

  /** Takes in what has happened. With nothing new in the journal, its cost does not grow with the team. */
  refresh(): void {
    const before = this.store.offset;
    this.run = this.store.status({ withTasks: false });
    if (this.store.offset !== before) this.survey = this.#survey(this.survey.inOrder.length);
  }

  scene(selected: Task | undefined): Scene {
    const { store, run, survey, reaches, outputs } = this;
    const outputOf: Scene["outputOf"] = (attempt) => outputs.lastLines(attempt);
    const latestOf: Scene["latestOf"] = (attempt) => outputs.latestLine(attempt);
    return { state: store.state, run, survey, selected, nowMs: Date.now(), reaches, outputOf, latestOf };
  }
}

import { Run } from "../../api/run.js";
import { compareRuns, type Standing } from "../../core/dashboard/runs.js";
import type { Scene } from "../../core/dashboard/scene.js";
import { codeOf } from "../../core/errors.js";
import { currentAmong } from "../../journal/live-runs.js";
import { knownProjects } from "../../journal/project-index.js";
import { runFolder, type Whereabouts } from "../../journal/state-folder.js";
import { fromHome } from "../render/run-list.js";
import { Board } from "./board.js";
import type { Shown } from "./view.js";

function standingOf({ board: { run, survey } }: Shown): Standing {
  return { status: run.status, startedAt: run.startedAt, needsPerson: survey.blocked.length > 0 };
}

/** Reads the live runs and the latest run of every project. */
export class AllBoards {
  readonly #where: Whereabouts;
  readonly #reaches: Scene["reaches"];
  /** The most urgent first. */
  runs: Shown[] = [];

  constructor(where: Whereabouts, reaches: Scene["reaches"]) {
    this.#where = where;
    this.#reaches = reaches;
  }

  #read(runDir: string, project: string): Shown[] {
    try {
      const known = this.runs.find(({ run }) => run.dir === runDir);
      known?.board.refresh();
      if (known) return [known];
      const run = new Run(runDir, this.#where.env);
      const place = `${fromHome(project, this.#where.env)} · run ${run.id}`;
      return [{ run, board: new Board(runDir, this.#reaches), place }];
    } catch (error) {
      // One run that is damaged, or is being removed, must not take the others off the screen.
      if (codeOf(error) === undefined) throw error;
      return [];
    }
  }

  /** Reads the runs again. The run `kept` stays in the list even if it has ended and is not the latest. */
  refresh(kept: Shown | undefined): void {
    this.runs = knownProjects(this.#where)
      .flatMap(({ project, stateDir, runIds }) => {
        const current = currentAmong(stateDir, runIds);
        return runIds
          .filter((id) => current.includes(id) || runFolder(stateDir, id) === kept?.run.dir)
          .flatMap((id) => this.#read(runFolder(stateDir, id), project));
      })
      .sort((a, b) => compareRuns(standingOf(a), standingOf(b)));
  }
}

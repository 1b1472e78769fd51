import { PanewardError } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import { quoteWord } from "../core/quote.js";
import type { Place } from "./draft.js";
import { kindOf } from "./paths.js";
import type { Problems } from "./problems.js";
import type { ReadOptions } from "./reader/bytes.js";
import { readTextFile } from "./reader/text.js";

/** The folders and prompt files that tasks name. Each is looked at once, however many tasks share it. */
export class Files {
  readonly #problems: Problems;
  readonly #options: ReadOptions;
  readonly #folders = new Set<string>();
  readonly #prompts = new Map<string, string>();

  constructor(problems: Problems, options: ReadOptions = {}) {
    this.#options = options;
    this.#problems = problems;
  }

  checkFolder(path: string, place: () => Place): void {
    const kind = this.#folders.has(path) ? "folder" : kindOf(path);
    if (kind === "folder") {
      this.#folders.add(path);
      return;
    }
    const { name, line } = place();
    if (kind === "file") this.#problems.add(line, `${name} is ${path}, which is a file.`, "Name a folder.");
    else {
      const remedy = `Correct the path, or make the folder: mkdir -p ${quoteWord(path)}`;
      this.#problems.add(line, `${name} is ${path}, which does not exist.`, remedy);
    }
  }

  readPrompt(path: string, { name, line }: Place): string | undefined {
    try {
      const prompt = this.#prompts.get(path) ?? readTextFile(path, LIMITS.promptBytes, this.#options);
      this.#prompts.set(path, prompt);
      if (/\S/.test(prompt)) return prompt;
      return this.#problems.add(line, `${name}: ${path} is empty.`, "Write the prompt in it.");
    } catch (error) {
      if (!(error instanceof PanewardError)) throw error;
      return this.#problems.add(line, `${name}: ${error.message}`, error.remedy);
    }
  }
}

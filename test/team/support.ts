import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { loadTeamFile } from "../../src/team/load.js";
import { TeamError } from "../../src/team/problems.js";

/** A folder that holds `files` until the test ends. A name that ends in "/" is a folder. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "paneward-team-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    if (name.endsWith("/")) mkdirSync(join(folder, name), { recursive: true });
    else writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function optionsIn(cwd) {
  return { cwd, env: { HOME: join(cwd, "home") } };
}

export function load(yaml, files = {}) {
  return loadTeamFile(undefined, optionsIn(folderWith({ "team.yaml": yaml, ...files })));
}

export function tasksOf(yaml, files = {}) {
  return Object.fromEntries(load(yaml, files).tasks.map((task) => [task.id, task]));
}

export function refusalOf(read) {
  try {
    read();
  } catch (error) {
    if (error instanceof TeamError) return error;
    throw error;
  }
  throw new Error("The team was accepted.");
}

/** Each problem as `line: message remedy`. */
export function problemsOf(yaml, files = {}) {
  const { problems } = refusalOf(() => load(yaml, files));
  return problems.map(({ line, message, remedy }) => `${line}: ${message} ${remedy}`);
}

export const lines = (count, line) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

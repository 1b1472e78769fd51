import { describe, expect, test } from "vitest";
import { landingRepository } from "../../support/landing.js";
import { lacks } from "../../support/programs.js";
import { Terminal } from "../../support/terminal.js";

async function watching(tasks, more) {
  const repository = landingRepository(tasks, {}, more);
  await repository.project.run().done;
  const terminal = new Terminal(repository.project, ["watch"]);
  await terminal.shows("v diff");
  return { ...repository, terminal };
}

describe.skipIf(lacks("tmux"))("the dashboard's keys for a task's work", () => {
  test("a diff is read, revised, landed and dropped", async () => {
    const scribe = { command: "head -n 1 {promptFile} >> notes", resume: "head -n 1 {promptFile} >> notes" };
    const { project, git, terminal } = await watching(
      { a: { agent: "scribe", prompt: "first words" } },
      { agents: { scribe } },
    );
    await terminal.press("v", "+first words");
    await terminal.press(["e", "second words", "Enter"]);
    await project.event("run.finished", {}, { nth: 2 });
    await terminal.shows("m merge");
    await terminal.press("v", "+second words");
    await terminal.press("m", "Land the work of a?");
    await terminal.press("y", "anded on main");
    await project.event("task.landed");
    expect(project.read("notes")).toMatch(/^first words\nsecond words/);
    await terminal.shows("Landed a on main");
    await terminal.press(["x", "y"], "Dropped a.");
    expect(git("branch", "--list", "paneward/*")).toBe("");
  });

  test("a conflict is named, and unlanded work is dropped only after a second yes", async () => {
    const { git, commit, terminal } = await watching({ a: "printf 'theirs\\033[2J\\n' > sub/file" });
    commit({ "sub/file": "mine\n" });
    await terminal.press("v", "+theirs\\x1b[2J");
    await terminal.press(["m", "y"], "conflicts with main in: sub/file");
    await terminal.press(["x", "y"], "has work that has not landed. Discard it?");
    expect(git("branch", "--list", "paneward/*")).not.toBe("");
    await terminal.press("y", "Dropped a. Its work was commit");
    expect(git("branch", "--list", "paneward/*")).toBe("");
  });
});

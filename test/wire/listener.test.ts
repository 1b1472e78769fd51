import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { attemptsOf, gate, Project } from "../support/project.js";
import { Tmux } from "../support/tmux.js";

test("a run goes on, in panes, when a cleaner of /tmp removes its socket folder", async () => {
  const tasks = {
    held: `paneward hold --key one && ${gate("again")} && paneward hold --key two`,
    later: { run: "paneward note here", needs: "held" },
    beside: { run: gate("never"), needs: "held", timeout: "200ms" },
  };
  const project = new Project({ tasks }, { env: new Tmux().env });
  const { done } = project.run();
  await project.event("approval.requested");
  rmSync(project.socketFolder(), { recursive: true });
  expect((await project.cli(["approve", "a1"])).code).toBe(0);
  rmSync(project.socketFolder(), { recursive: true, force: true });
  project.open("again");
  await project.event("approval.requested", { id: "a2" });
  expect((await project.cli(["approve", "a2"])).code).toBe(0);
  expect(attemptsOf((await done).json)).toEqual({
    held: ["tmux:succeeded"],
    later: ["tmux:succeeded"],
    beside: ["tmux:timed_out"],
  });
});

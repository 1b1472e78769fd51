import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { gate, Project } from "../support/project.js";
import { repository } from "../support/repository.js";

test("each task, added ones too, has ten ports that stay its own in its setup and across runners", async () => {
  const tell = 'echo $PANEWARD_TASK_ID $PANEWARD_PORT >> "$HOME/../project/ports"';
  const { project } = repository({
    tasks: {
      a: { run: tell, worktree: { setup: tell } },
      b: `${tell}; paneward add kid --wait -- sh -c '${tell}'`,
    },
  });
  await project.run().done;
  await project.cli(["retry", "a", "--force"]);
  const lines = project.read("ports").trim().split("\n");
  const ports = [...new Set(lines)].map((line) => Number(line.split(" ")[1]));
  expect([lines.length, ports.length, new Set(ports).size]).toEqual([5, 3, 3]);
  expect(ports.filter((port) => port % 10 === 0 && port >= 12_000 && port < 32_000)).toEqual(ports);
});

test("a copy of a run, which would choose the same ports, keeps out of a live run's", async () => {
  const project = new Project({
    tasks: { a: `paneward note $PANEWARD_PORT; [ -z "$HOLD" ] || ${gate("a")}` },
  });
  await project.run().done;
  cpSync(project.path(".paneward"), project.path("copy"), { recursive: true });
  const portAfter = async (...args) => (await project.cli([...args, "--json"])).json.tasks[0].note;
  const first = await portAfter("status");
  const live = project.start(["retry", "a", "--force"], { env: { HOLD: "1" } });
  expect((await project.event("worker.noted", { attempt: 2 })).data.text).toBe(first);
  const moved = await portAfter("retry", "a", "--force", "--state-dir", "copy");
  expect(Math.abs(moved - first)).toBeGreaterThanOrEqual(10);
  project.open("a");
  await live.done;
  expect(await portAfter("retry", "a", "--force", "--state-dir", "copy")).toBe(moved);
});

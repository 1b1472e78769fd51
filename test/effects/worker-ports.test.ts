import { expect, test } from "vitest";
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

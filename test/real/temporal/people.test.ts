import { describe, expect, test } from "vitest";
import { Fleet, useServer } from "../../support/temporal/fleet.js";
import { lacksTemporal } from "../../support/temporal/install.js";
import { until } from "../../support/until.js";

describe.skipIf(lacksTemporal())("on a real server", () => {
  const server = useServer();

  test("each held call and question of a remote task gets one notice at home", async () => {
    const fleet = new Fleet(server);
    const machine = await fleet.machine();
    const run = "paneward hold --key k -- true; paneward hold --key l -- true; paneward ask Colour?";
    const project = fleet.team({ a: run }, { notify: "cat >> notices" });
    const { done } = project.run();
    const notices = () =>
      project
        .read("notices")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        .filter(({ type }) => type === "job.waiting");
    const steps = [
      ["approve", "a1"],
      ["approve", "a2"],
      ["answer", "q1", "Green"],
    ];
    for (const [index, step] of steps.entries()) {
      const { remedy } = await until(`notice ${index + 1} is sent`, () => notices()[index]);
      expect(remedy).toContain(`On ${machine.name}: paneward ${step[0]} ${step[1]}`);
      expect(await project.task("a")).toMatchObject({
        status: "waiting",
        waiting: { needsPerson: true, remedy },
      });
      await machine.cli(step);
    }
    expect((await done).code).toBe(0);
    expect(notices().map(({ message }) => message)).toEqual([
      "a: Wants approval: true",
      "a: Wants approval: true",
      "a: Asks: Colour?",
    ]);
  });
});

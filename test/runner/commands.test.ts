import { expect, test } from "vitest";
import { gate, kill, Project } from "../support/project.js";

test("a task's shell runs its command, its check and those of a task that is added", async () => {
  const project = new Project({
    defaults: { shell: ["bash", "-o", "pipefail"] },
    tasks: {
      brackets: {
        run: "[[ a == a ]] && paneward add child --wait --check '[[ b == b ]]' -- true",
        check: "[[ -d . ]]",
      },
      piped: "false | true",
      own: { run: "false | true", shell: "sh" },
      missing: { run: "true", shell: "no-such-shell" },
    },
  });
  const { tasks } = (await project.run().done).json;
  expect(tasks.map(({ id, status, error }) => [id, error?.code ?? status])).toEqual([
    ["brackets", "succeeded"],
    ["piped", "exit_code"],
    ["own", "succeeded"],
    ["missing", "program_missing"],
    ["child", "succeeded"],
  ]);
});

test("with `result: stdout`, checks and dependants get what the command printed there", async () => {
  const project = new Project({
    defaults: { result: "stdout" },
    tasks: {
      list: { run: "echo a; echo noise >&2; echo ' b'", check: 'grep -qx " b" "$PANEWARD_RESULT"' },
      copy: { run: 'cat "$PANEWARD_RESULTS/list"', needs: "list", tty: true },
      long: "seq 5000",
      told: "echo printed; paneward done told",
      plain: { run: "echo printed", result: "reported" },
    },
  });
  const { code, json } = await project.run().done;
  const long = Array.from({ length: 5000 }, (_, index) => index + 1).join("\n");
  expect(json.tasks.map(({ result }) => result)).toEqual(["a\n b", "a\n b", long, "told", null]);
  expect(code).toBe(0);
  expect((await project.cli(["logs", "list"])).stdout).toContain("noise");
});

test("a clean-up has the task's grace, in a worker, in a check and after the keeper's death", async () => {
  // The default grace would cut it short. Its output goes nowhere, because a dead keeper's pipe would end it.
  const cleansUp = (name) =>
    `exec >/dev/null 2>&1; [ -e ${name}.up ] && exit; trap 'sleep 2.5; echo >${name}.clean; exit' TERM; echo >${name}.up; ${gate(name)}`;
  const projectOf = (tasks) => new Project({ defaults: { grace: "10m" }, tasks });
  const cancelled = projectOf({ work: cleansUp("work"), checked: { run: "true", check: cleansUp("check") } });
  const orphaned = projectOf({ work: cleansUp("work"), checked: { run: "true", check: cleansUp("check") } });
  const ends = new Map([
    [cancelled, () => cancelled.cli(["cancel", "--run", "r1"])],
    [orphaned, () => kill(orphaned.events("keeper.started")[0].data.pid)],
  ]);
  const cleaned = [...ends].map(async ([project, end]) => {
    const run = project.run();
    await Promise.all([project.written("work.up"), project.written("check.up")]);
    await end();
    await run.done;
    return [project.read("work.clean"), project.read("check.clean")];
  });
  expect((await Promise.all(cleaned)).flat()).toEqual(["\n", "\n", "\n", "\n"]);
});

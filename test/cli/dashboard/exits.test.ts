import { describe, expect, test } from "vitest";
import { signalQuietly } from "../../../src/os/identity.js";
import { lacks } from "../../support/programs.js";
import { alive, CLI, gate, Project } from "../../support/project.js";
import { Terminal } from "../../support/terminal.js";
import { Tmux } from "../../support/tmux.js";
import { until } from "../../support/until.js";

async function showing(command) {
  const project = new Project({ surface: "headless", tasks: { a: gate("go") } });
  if (command === "watch") await project.run(["--detach"]).done;
  const terminal = new Terminal(project, command === "run" ? ["run", "--run-id", "r1"] : [command], {
    inside: true,
  });
  await terminal.shows(/❯ ▸ a +running/);
  return { project, terminal };
}

async function outcomeOf(project) {
  project.open("go");
  return (await project.event("run.finished")).data.status;
}

describe.skipIf(lacks("tmux"))("the ways out of the dashboard", () => {
  test.each([
    { command: "run", way: "q", code: 0, outcome: "succeeded" },
    { command: "run", way: "C-c", code: 130, outcome: "cancelled" },
    { command: "run", way: "SIGTERM", code: 130, outcome: "cancelled" },
    { command: "run", way: "SIGHUP", code: 129, outcome: "succeeded" },
    { command: "watch", way: "q", code: 0, outcome: "succeeded" },
    { command: "watch", way: "C-c", code: 0, outcome: "succeeded" },
    { command: "watch", way: "SIGTERM", code: 0, outcome: "succeeded" },
  ])(
    "$way in $command restores the terminal, exits $code, and the run has $outcome",
    async ({ command, way, code, outcome }) => {
      const { project, terminal } = await showing(command);
      if (way.startsWith("SIG")) process.kill(await terminal.pid(), way);
      else await terminal.press(way);
      expect(await terminal.restored()).toBe(true);
      expect(await terminal.exitCode()).toBe(code);
      expect(await outcomeOf(project)).toBe(outcome);
    },
  );

  test("a run's end rings the bell, and leaves the summary on the normal screen", async () => {
    const { project, terminal } = await showing("run");
    expect(terminal.format("#{window_bell_flag}")).toBe("0");
    project.open("go");
    expect(await terminal.restored()).toBe(true);
    await terminal.shows(/earlier output\n\n +✓ a +succeeded.*Run r1 succeeded/s);
    await terminal.hearsBell();
  });

  test("a summary's long lines keep to their margins, and a list has a heading", async () => {
    const project = new Project({ tasks: { a: `echo ${"x".repeat(50)}; exec ${"long-".repeat(4)}name` } });
    const terminal = new Terminal(project, ["run"], { size: [50, 24] });
    await terminal.shows(/│ x{44}\n {4}│ x{6}\n/);
    await terminal.shows(/a failed: The program.*\n {10}\S/);
    await new Terminal(project, ["list"]).shows(/RUN +STATE +STARTED.*\n\S+ +failed/);
  });

  test("a closed terminal leaves the run going, also when SIGTERM comes before the hang-up is heard", async () => {
    const { project, terminal } = await showing("run");
    const pid = await terminal.pid();
    process.kill(pid, "SIGSTOP");
    process.kill(pid, "SIGTERM");
    terminal.tmux.call("kill-pane", "-t", terminal.pane);
    signalQuietly(pid, "SIGCONT");
    await until("the CLI is gone", () => !alive(pid));
    expect(await outcomeOf(project)).toBe("succeeded");
  });

  test("under a shell's job control, a background job prints lines, and Ctrl-Z suspends", async () => {
    const project = new Project({ surface: "headless", tasks: { a: gate("go") } });
    const tmux = new Tmux({ size: [80, 24] });
    const pane = tmux.window(["sh", "-i"], {
      cwd: project.dir,
      env: { ...project.env, NODE: process.execPath, CLI },
    });
    tmux.keys(pane, '"$NODE" "$CLI" run --run-id r1 &', "Enter");
    await tmux.shows(pane, "[a] started");
    tmux.keys(pane, '"$NODE" "$CLI" watch', "Enter");
    await tmux.shows(pane, "LATEST");
    tmux.keys(pane, "C-z");
    await tmux.shows(pane, /\[a\] started.*(Stopped|Suspended)/s);
    tmux.keys(pane, "fg", "Enter");
    await tmux.shows(pane, "LATEST");
    tmux.keys(pane, "?");
    await tmux.shows(pane, "lift a lockout");
    expect(await outcomeOf(project)).toBe("succeeded");
  });

  test("with --json a terminal gets plain lines, and the bell when a person is needed", async () => {
    const terminal = new Terminal(new Project({ tasks: { a: "paneward ask Why" } }), ["run", "--json"]);
    await terminal.shows("paneward answer q1");
    await terminal.hearsBell();
    expect(terminal.format("#{alternate_on}")).toBe("0");
  });
});

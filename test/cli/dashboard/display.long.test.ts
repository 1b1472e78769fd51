import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { lacks } from "../../support/programs.js";
import { gate, kill, Project } from "../../support/project.js";
import { Terminal } from "../../support/terminal.js";
import { Tmux } from "../../support/tmux.js";

async function watched(team, options) {
  const project = new Project(team);
  await project.run(["--detach"]).done;
  return { project, terminal: new Terminal(project, ["watch"], options) };
}

function append(project, type, data, whose = {}) {
  const event = { v: 1, ts: new Date().toISOString(), type, runId: "r1", ...whose, data };
  appendFileSync(join(project.runDir(), "events.jsonl"), `${JSON.stringify(event)}\n`);
}

describe.skipIf(lacks("tmux"))("what the dashboard shows", () => {
  test("each task's state, surface, time, and last note or output line, at 80x24", async () => {
    const { project, terminal } = await watched({
      name: "release",
      tasks: {
        build: "echo compiled",
        lint: "echo 'a.ts:1 unused'; exit 2",
        noter: `paneward note halfway; echo noise; ${gate("go")}`,
        talker: `echo first; ${gate("more")}; echo second; ${gate("go")}`,
        ship: { run: "true", needs: ["build", "talker"] },
      },
    });
    await terminal.shows(/noter +running +headless +\d+s +halfway/);
    await terminal.shows(/talker +running .* first/);
    await terminal.shows(/build +succeeded .* compiled/);
    await terminal.shows(/lint +failed .* Exited with code 2/);
    const screen = await terminal.shows("2/5  1 failed  2 running  1 queued  1 succeeded");
    expect(screen).toMatch(/^release +run r1 +running/);
    expect(screen).toMatch(/ship +queued +after talker/);
    project.open("more");
    await terminal.shows(/talker +running .* second/);
    await terminal.press("Tab", "a.ts:1 unused");

    project.open("go");
    await terminal.shows(/run r1 +failed/);
    await terminal.hearsBell();
  });

  test("the urgent ones of 1,000 tasks come first, and the rest can be scrolled to", async () => {
    const tasks = Object.fromEntries(
      Array.from({ length: 999 }, (_, n) => [`t${n}`, { run: "true", needs: "last" }]),
    );
    const { terminal } = await watched({ tasks: { ...tasks, last: gate("go") } });
    await terminal.shows(/LATEST *\n❯ ▸ last +running/);
    await terminal.shows("0/1000  1 running  999 queued");
    await terminal.press("End", /❯ · t998 .*\n +\d+-1000 of 1000/);
    await terminal.press("Escape", /❯ ▸ last/);
  });

  test("wide characters keep the columns in line, at any size", async () => {
    const line = "漢字👩".repeat(40);
    const { terminal } = await watched({
      tasks: { 日本語: `echo ${line}; ${gate("go")}`, plain: gate("go") },
    });
    for (const [width, height] of [
      [80, 24],
      [131, 40],
      [61, 10],
    ]) {
      terminal.tmux.call("resize-window", "-t", terminal.pane, "-x", `${width}`, "-y", `${height}`);
      const screen = await terminal.shows(new RegExp(`^(?=.{${width}}\n)(.*\n){${height - 1}}.*q leave$`));
      const rows = (await terminal.shows(/日本語 +running.*…/)).split("\n").filter((row) => /▸/.test(row));
      expect(rows.map((row) => stringWidth(row.split("running")[0]))).toEqual([12, 12]);
      expect(Math.max(...screen.split("\n").map((row) => stringWidth(row)))).toBe(width);
    }
    terminal.tmux.call("resize-window", "-t", terminal.pane, "-x", "8", "-y", "2");
    await terminal.shows(/^.{1,8}\n.{1,8}$/);
    terminal.tmux.call("resize-window", "-t", terminal.pane, "-x", "80", "-y", "24");
    await terminal.shows(/plain +running +headless/);
  });

  test.each([
    { env: {}, coloured: true },
    { env: { NO_COLOR: "1" }, coloured: false },
  ])("with $env, colour is $coloured and the selection shows", async ({ env, coloured }) => {
    const { terminal } = await watched({ tasks: { a: gate("go") } }, { env });
    await terminal.shows("❯ ▸ a");
    expect(terminal.tmux.screen(terminal.pane, "-e").includes("\x1b[")).toBe(coloured);
  });

  test("a worker's escape sequences reach the terminal from no view", async () => {
    const codes = String.raw`$(printf '\033]2;stolen\007\033[?1049l\033[45m\302\2332J')`;
    const { terminal } = await watched({
      tasks: {
        loud: `c="${codes}"; echo "out$c."; paneward note "note$c"; paneward hold --key k --summary "sum$c" -- echo "arg$c"`,
      },
    });
    const title = terminal.format("#{pane_title}");
    for (const [keys, text] of [
      ["", String.raw`sum\x1b]2;stolen`],
      ["a", String.raw`arg\x1b]2;stolen\x07`],
      ["q", "LATEST"],
      ["l", /^out.*\./m],
    ]) {
      await terminal.press(keys, text);
      expect(terminal.format("#{alternate_on} #{pane_title}")).toBe(`1 ${title}`);
      expect(terminal.tmux.screen(terminal.pane, "-e")).not.toContain("\x1b[45m");
    }
  });

  test("an agent's cost shows in its row, and the run's at the top", async () => {
    const { project, terminal } = await watched({
      agents: { mine: `echo thinking; ${gate("go")}` },
      tasks: { paid: { agent: "mine", prompt: "Go." }, free: { agent: "mine", prompt: "Go." } },
    });
    expect(await terminal.shows(/paid .* thinking\n.*free .* thinking/)).not.toContain("COST");
    for (const [taskId, costUsd] of [
      ["paid", 1.5],
      ["free", null],
    ]) {
      const usage = { inputTokens: 12_000, outputTokens: 400, cachedTokens: 0, costUsd };
      append(project, "agent.usage", { usage }, { taskId, attempt: 1 });
    }
    await terminal.shows(/^.* \$1\.50\n(.*\n)+.*COST.*\n.*paid .* \$1\.50 .*\n.*free .* 12k tok/);
  });

  test("with its panes out of reach, it gives the whole command for them, and Enter attaches", async () => {
    const { project, terminal } = await watched(
      { surface: "tmux", tasks: { a: gate("go") } },
      { size: [64, 24] },
    );
    await terminal.shows(/Panes: tmux -S.*\spaneward-r1\n.*a +running.*enter attach/s);
    project.open("go");
    await project.event("run.finished");
  });

  test("a task whose pane is still opening is not called headless", async () => {
    const project = new Project({ tasks: { a: "true" } });
    await project.run([], { env: new Tmux().env }).done;
    const journal = join(project.runDir(), "events.jsonl");
    writeFileSync(journal, /^.*?"task\.started"[^\n]*\n/s.exec(readFileSync(journal, "utf8"))[0]);
    rmSync(join(project.runDir(), "manifest.json"), { force: true });
    expect(await new Terminal(project, ["watch"]).shows(/a +running/)).not.toContain("headless");
  });

  test("a cool-down counts down", async () => {
    const { project, terminal } = await watched({ tasks: { a: gate("go") } });
    const data = { account: "claude", errorClass: "rate_limit", untilMs: Date.now() + 600_000 };
    append(project, "backpressure.started", data);
    const [, left] = /: (\w+) left/.exec(
      await terminal.shows(/claude is cooling down \(rate_limit\): \w+ left/),
    );
    await terminal.shows(new RegExp(`: (?!${left})\\w+ left`));
  });

  test("an interrupted run comes with its remedy, and R resumes it", async () => {
    const { project, terminal } = await watched({ tasks: { a: gate("go"), b: { run: "true", needs: "a" } } });
    await terminal.shows(/a +running/);
    await kill((await project.status()).runnerPid);
    expect(await terminal.shows("paneward resume --run r1")).toMatch(/run r1 +interrupted/);
    project.open("go");
    await terminal.press("R", /run r1 +succeeded/);
    await terminal.press("q");
    expect(await terminal.exitCode()).toBe(0);
  });
});

test("off a terminal, watch prints plain lines until the run ends", async () => {
  const project = new Project({ tasks: { a: gate("go") } });
  await project.run(["--detach"]).done;
  const [plain, json] = [project.start(["watch"]), project.start(["watch", "--json"])];
  project.open("go");
  const { code, stdout } = await plain.done;
  expect(code).toBe(0);
  expect(stdout).toMatch(/\[a\] succeeded\n.*Run r1 succeeded/s);
  expect(stdout).not.toMatch(/[\x1b\x07]/);
  expect((await json.done).json.status).toBe("succeeded");
});

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { quoteCommand } from "../../src/core/quote.js";
import { ACCOUNTS } from "../support/agents/accounts.js";
import { say, shell, startModelApi, writeLine } from "../support/agents/model-api.js";
import { CLI, Project } from "../support/project.js";
import { Tmux } from "../support/tmux.js";
import { until } from "../support/until.js";

const GUIDE = readFileSync(new URL("../../docs/guide.md", import.meta.url), "utf8");
const blocksOf = (language) =>
  [...GUIDE.matchAll(/^```(\w+)\n(.*?)^```/gms)].flatMap(([, its, text]) => (its === language ? text : []));

/** scripts/check-install.mjs names an installed command here. */
const COMMAND = process.env.PANEWARD_GUIDE_COMMAND ?? CLI;
const PATIENCE_MS = 120_000;

function model(request) {
  const { text, results } = request;
  const file = /Add (\w+\.js)/.exec(text)?.[1];
  if (file) return results.length === 0 ? writeLine(request, file, "export {};") : say(`Added ${file}.`);
  const edit = (from, to) => shell(request, `perl -pi -e 's/${from}/${to}/' cart.js`);
  if (results.length === 0)
    return edit("price }\\) => sum \\+ price", "price, count }) => sum + price * count");
  if (!text.includes("a missing count")) return say("The total counts each item.");
  return results.length === 1 ? edit("count }", "count = 1 }") : say("A missing count is 1.");
}

/** A home in which `paneward` is the command under test, and `claude` the pinned CLI with a scripted model. */
async function newcomer() {
  const api = await startModelApi(model);
  onTestFinished(api.close);
  const project = new Project(null, { folder: "shop", env: { TERM: "xterm-256color", GIT_PAGER: "cat" } });
  const { command, env } = ACCOUNTS.claude({ home: project.env.HOME, url: api.url, trusted: project.dir });
  const variables = Object.entries(env).map((pair) => pair.join("="));
  const programs = { claude: ["env", ...variables, ...command], paneward: [process.execPath, COMMAND] };
  for (const [name, argv] of Object.entries(programs))
    project.write(`../bin/${name}`, `#!/bin/sh\nexec ${quoteCommand(argv)} "$@"\n`, { mode: 0o755 });
  project.env.PATH = `${project.root}/bin:${dirname(process.execPath)}:${process.env.PATH}`;
  project.env.npm_config_update_notifier = "false";
  project.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
  execFileSync("rmdir", [project.dir]);
  return project;
}

test("the guide works as it is written, in a real terminal", { timeout: 600_000 }, async () => {
  const project = await newcomer();
  const tmux = new Tmux({ size: [110, 40] });
  let terminals = 0;

  /** Types shell text into a new terminal. */
  function type(text, cwd = project.dir) {
    const codeFile = `../code-${++terminals}`;
    const script = `sh -ec "$1"; echo $? > ${quoteCommand([project.path(codeFile)])}; exec sleep 600`;
    const pane = tmux.window(["sh", "-c", script, "sh", text], { cwd, env: project.env });
    const screen = () => tmux.screen(pane);
    const wait = (what, look) =>
      until(what, look, PATIENCE_MS).catch((error) => expect.fail(`${error.message}\n${screen()}`));
    return {
      sees: (pattern) => wait(`the screen shows ${pattern}`, () => pattern.test(screen())),
      press: (...keys) => tmux.keys(pane, ...keys),
      close: () => tmux.call("kill-pane", "-t", pane),
      /** Claude Code ignores keys for a moment after it draws a dialog, and takes an Enter soon after text for a paste. */
      async entersWhile(pattern) {
        await this.sees(pattern);
        let nextPressMs = 0;
        await wait(`${pattern} is gone`, () => {
          if (!pattern.test(screen())) return true;
          if (Date.now() < nextPressMs) return false;
          nextPressMs = Date.now() + 2000;
          this.press("Enter");
          return false;
        });
      },
      async succeeds() {
        await wait("the commands have ended", () => project.read(codeFile).endsWith("\n"));
        expect(project.read(codeFile), screen()).toBe("0\n");
        return tmux.screen(pane, "-S", "-");
      },
    };
  }

  const [makeProject, start, review, revise, land, runTeam, clearUp, ...untried] = blocksOf("sh");
  expect(untried).toEqual([]);
  await type(makeProject, project.root).succeeds();

  const first = type(start);
  await first.entersWhile(/Do you want to proceed/);
  first.close();
  const second = type("paneward open fix");
  await second.sees(/The total counts each item/);
  second.press("-l", "/exit");
  await second.entersWhile(/❯\s\/exit/);
  expect(await second.succeeds()).toMatch(/To land it:\s+paneward\s+merge\s+fix/);
  expect(await type(review).succeeds()).toMatch(/The total counts each item.*\+.*price \* count/s);

  const revising = type(revise);
  await revising.sees(/a review/);
  revising.press("a");
  await revising.sees(/y approve/);
  revising.press("y");
  await revising.succeeds();
  expect(project.read("cart.js")).not.toContain("count");
  await type(land).succeeds();
  expect(project.read("cart.js")).toContain("count = 1");

  project.write("team.yaml", blocksOf("yaml")[0]);
  await type(runTeam).succeeds();
  expect(["discount.js", "shipping.js"].map((file) => project.read(file))).toEqual(
    Array(2).fill("export {};\n"),
  );
  await type(clearUp).succeeds();
  expect(await type("node --test --test-reporter tap").succeeds()).toContain("# tests 1\n");
  const git = (...args) => execFileSync("git", args, { cwd: project.dir, encoding: "utf8" });
  expect([git("branch"), git("status", "--short")]).toEqual(["* main\n", "?? team.yaml\n"]);
});

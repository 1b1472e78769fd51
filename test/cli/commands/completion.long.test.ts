import { describe, expect, test } from "vitest";
import { lacks } from "../../support/programs.js";
import { CLI, Project } from "../../support/project.js";
import { Tmux } from "../../support/tmux.js";

const AWKWARD = "odd $(touch ran) it's";

const SHELLS = {
  bash: [["bash", "--norc", "--noprofile"], "source <(paneward completion bash)"],
  zsh: [["zsh", "-f"], "autoload -U compinit; compinit -u -D; source <(paneward completion zsh)"],
  fish: [["fish", "--no-config"], "paneward completion fish | source"],
};

/** What is typed before Tab, and the last argument that the command then gets. */
const CASES = [
  ["doct", "doctor"],
  ["gc --dry", "--dry-run"],
  ["run --surface her", "herdr"],
  ["status --run nig", "nightly"],
  ["status --run=nig", "--run=nightly"],
  ["logs test:u", "test:unit"],
  ["--run nightly logs od", AWKWARD],
  ['logs "odd ', AWKWARD],
  ["run --only te", "test:unit"],
  ["run tea", "team.yaml"],
];

describe.skipIf(lacks("tmux"))("Tab", () => {
  for (const [shell, [argv, load]] of Object.entries(SHELLS)) {
    test.skipIf(lacks(shell))(`completes commands, flags, values, ids and files in ${shell}`, async () => {
      const project = new Project({ tasks: { "test:unit": "true", [AWKWARD]: "true" } });
      await project.cli(["run", "--run-id", "nightly"]);
      const script = [
        "#!/bin/sh",
        `[ "$1" = completion ] && exec '${process.execPath}' '${CLI}' "$@"`,
        'for last; do :; done; echo "$last" > got',
      ];
      project.write("bin/paneward", script.join("\n"), { mode: 0o755 });
      const tmux = new Tmux();
      const env = { ...project.env, PATH: `${project.path("bin")}:${process.env.PATH}` };
      const pane = tmux.window(argv, { cwd: project.dir, env });
      await tmux.shows(pane, /[$#%>]/);
      tmux.keys(pane, load, "Enter");

      for (const [number, [typed, word]] of CASES.entries()) {
        // A terminal that is between two prompts would take the Tab itself.
        tmux.keys(pane, `echo ready-${number}`, "Enter");
        await tmux.shows(pane, new RegExp(`^ready-${number} *\n.*[$#%>]`, "m"));
        project.write("got", "");
        tmux.keys(pane, `paneward ${typed}`, "Tab", "Enter");
        expect(await project.written("got"), typed).toBe(word);
      }
      expect(tmux.screen(pane)).not.toMatch(/error|not found/i);
    });
  }
});

test("offers nothing, quietly, where there is no run", async () => {
  const asked = await new Project().cli(["completion", "bash", "--line", "paneward logs "]);
  expect(asked).toMatchObject({ code: 0, stdout: "words\n", stderr: "" });
});

test("offers tasks for each of a command's several tasks", async () => {
  const project = new Project({ tasks: { build: "true", lint: "true" } });
  await project.run().done;
  expect((await project.cli(["completion", "bash", "--line", "paneward retry build li"])).stdout).toContain(
    "lint",
  );
});

import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { say, shell } from "../../support/agents/model-api.js";
import { count, PROMPT, startAgent } from "../../support/agents/rig.js";

const files = {
  brass: "dull\n",
  "check.sh": 'grep -q shiny brass || { echo "The brass is dull."; exit 1; }\n',
};

test.each(["claude", "codex"])(
  "%s in a pane fails its check, mends that, meets a conflict and lands, all in one conversation",
  async (agent) => {
    const git = (...args) =>
      execFileSync("git", args, { cwd: run.dir, env: run.project.env, encoding: "utf8" });
    function script(request) {
      const { text, results } = request;
      if (!text.includes("The brass is dull.")) return say("All done.");
      if (results.length === 0) return shell(request, "echo shiny > brass");
      if (text.includes("in: brass"))
        return results.length === 1
          ? shell(request, "cat brass; echo shiny and engraved > brass")
          : say("Resolved.");
      run.project.write("brass", "engraved\n");
      git("commit", "--allow-empty", "-am", "Engrave");
      return say("Mended.");
    }
    const task = { worktree: true, check: "sh check.sh", merge: true };
    const run = await startAgent(agent, { script, files, surface: "tmux", task });

    const { attempts, landed, result } = await run.succeeds();
    expect(attempts.map(({ surface, check, sessionId }) => [surface, check.outcome, sessionId])).toEqual(
      ["failed", "succeeded", "succeeded"].map((outcome) => ["tmux", outcome, attempts[0].sessionId]),
    );
    const last = run.requests.at(-1);
    expect([result, count(last.text, PROMPT)]).toEqual(["Resolved.", 1]);
    expect(last.results[1]).toMatch(/<{7}.*shiny.*engraved.*>{7}/s);
    expect([
      run.read("brass"),
      git("status", "--porcelain", "-uno"),
      git("rev-parse", "HEAD").trim(),
    ]).toEqual(["shiny and engraved\n", "", landed.commit]);
  },
);

import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { say, shell } from "../../support/agents/model-api.js";
import { count, PROMPT, prepareAgent, startAgent } from "../../support/agents/rig.js";
import { Person } from "../../support/agents/talk.js";

const CHECK = "sh check.sh";
const files = { "check.sh": 'echo ran >> checks; [ -e shine ] || { echo "The brass is dull."; exit 1; }\n' };

/** Claims to be done, and does the work only once the check has spoken. */
function script(request) {
  if (!request.text.includes("The brass is dull.")) return say("All done.");
  return request.results.length === 0 ? shell(request, "touch shine") : say("Mended.");
}

function expectMendedInOneConversation(run, { result, attempts }) {
  expect(run.requests[1].text).toMatch(/Polish the brass\..*The brass is dull\./s);
  expect(count(run.requests[1].text, PROMPT)).toBe(1);
  expect([result, attempts.map(({ check }) => check.outcome)]).toEqual(["Mended.", ["failed", "succeeded"]]);
  expect(attempts[1].sessionId).toBe(attempts[0].sessionId);
}

describe.each(["claude", "codex", "pi"])("%s", (agent) => {
  const exit = agent === "claude" ? "/exit" : "/quit";

  test("fails its check in a pane, and mends that in the same conversation", async () => {
    const run = await startAgent(agent, { script, files, surface: "tmux", task: { check: CHECK } });
    const task = await run.succeeds();
    expectMendedInOneConversation(run, task);
    expect(task.attempts.map(({ surface }) => surface)).toEqual(["tmux", "tmux"]);
  });

  test("is checked when its person ends it, comes back in its own UI, and is not checked for a look", async () => {
    const run = await prepareAgent(agent, { script, files });
    const args = ["agent", agent, PROMPT, "--check", CHECK, "--team", "team.yaml", "--id", "work"];
    const person = new Person(run, args);
    await person.sees(/All done\./);
    [run.project.runId] = readdirSync(run.project.path(".paneward/runs")).filter((name) => name[0] !== ".");
    await run.turnEnds("All done.");
    expect(run.read("checks")).toBeNull();

    await person.sends(exit, () => run.events("worker.ended").length > 0);
    await person.sees(/Mended\./);
    expect((await run.turnEnds("Mended.")).attempt).toBe(2);
    expect((await run.task()).waiting.on).toBe("person");
    await run.cli("finish", "work");
    expectMendedInOneConversation(run, await run.succeeds());

    await run.cli("open", "work", "--detach");
    expect((await run.cli("finish", "work", "--json")).json.status).toBe("succeeded");
    expect(run.read("checks")).toBe("ran\nran\n");
  });
});

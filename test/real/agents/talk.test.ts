import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { gate, never, refuse, say, shell, UNSANDBOXED } from "../../support/agents/model-api.js";
import { count, PROMPT, prepareAgent, startAgent } from "../../support/agents/rig.js";
import { Person } from "../../support/agents/talk.js";
import { alive, kill } from "../../support/project.js";

const numbered = (_request, index) => say(`Answer ${index + 1}.`);
/** What each UI shows once it takes keys. */
const READY = { claude: /❯/, codex: /›/, pi: /%\/\d/ };

/** Runs `paneward agent` in a terminal, and points the rig at the run that it starts. */
async function startInTerminal(agent, options, ...args) {
  const run = await prepareAgent(agent, options);
  const person = new Person(run, ["agent", agent, ...args, "--team", "team.yaml", "--id", "work"]);
  const { project } = run;
  const runId = await person.until(
    "the run has begun",
    () =>
      existsSync(project.path(".paneward/runs")) &&
      readdirSync(project.path(".paneward/runs")).find((name) => !name.startsWith(".")),
  );
  project.runId = runId;
  return { run, person };
}

const asked = (run, text) => () => run.requests.some((request) => request.text.includes(text));

describe.each(["claude", "codex", "pi"])("%s", (agent) => {
  const exit = agent === "claude" ? "/exit" : "/quit";

  test("outlives its terminal's server in mid-turn, and the same process answers afterwards", async () => {
    const second = gate(say("Answer 2."));
    const script = (request, index) => (index === 1 ? second.promise : numbered(request, index));
    const { run, person } = await startInTerminal(agent, { script }, PROMPT);
    await person.sees(/Answer 1\./);
    expect((await run.waitsAfter("agent.turn_ended")).remedy).toMatch(/paneward open work/);
    await person.sends("And the silver?", asked(run, "And the silver?"));
    expect((await run.task()).status).toBe("running");
    const [{ pid }] = (await run.task()).attempts;

    await kill(Number(person.format("#{pid}")));
    second.open();
    await run.turnEnds("Answer 2.");

    const again = new Person(run, ["open", "work"]);
    await again.sees(/Answer 1\..*And the silver\?.*Answer 2\./s);
    await again.sends("And the gold?", asked(run, "And the gold?"));
    await run.turnEnds("Answer 3.");
    expect(alive(pid)).toBe(true);
    await again.sends(exit, () => run.events("worker.completed").length > 0);
    await again.sees(/work succeeded/);
    expect(await again.exitCode()).toBe(0);
    expect(await run.succeeds()).toMatchObject({ result: "Answer 3.", attempts: [{ pid }] });
  });

  test("starts with no prompt, is followed into a new conversation, and is revised there once finished", async () => {
    const { run, person } = await startInTerminal(agent, { script: numbered });
    await person.sees(READY[agent]);
    expect((await run.waitsAfter("worker.started")).on).toBe("person");
    expect(run.requests).toEqual([]);
    await person.sends("About apples.", asked(run, "About apples."));
    await run.turnEnds("Answer 1.");
    const clear = agent === "claude" ? "/clear" : "/new";
    await person.sends(
      clear,
      () =>
        !/About apples/.test(
          person
            .screen()
            .split(/To continue/)
            .at(-1),
        ),
    );
    await person.sends("About pears.", asked(run, "About pears."));
    await run.turnEnds("Answer 2.");
    expect(run.requests[1].text).not.toContain("About apples.");

    expect((await run.cli("finish", "work", "--json")).json).toMatchObject({
      status: "succeeded",
      result: "Answer 2.",
    });
    await person.sees(/work succeeded/);
    await run.succeeds();

    await run.cli("revise", "work", "And plums.");
    expect(run.requests[2].text).toMatch(/About pears\..*And plums\./s);
    expect(run.requests[2].text).not.toContain("About apples.");
  });

  test("a finished task is revised, and then opened, in one session and its worktree", async () => {
    const script = (request, index) =>
      index === 1 ? shell(request, "pwd > where") : numbered(request, index);
    const run = await startAgent(agent, { script, task: { worktree: true } });
    const { worktree } = await run.succeeds();
    await run.foreground.done;
    const revised = await run.cli("revise", "work", "Now the silver.", "--json");
    expect(revised.json.tasks[0]).toMatchObject({ status: "succeeded", result: "Answer 3." });
    expect(
      [PROMPT, "Now the silver.", "Resume note"].map((text) => count(run.requests[1].text, text)),
    ).toEqual([1, 1, 0]);
    expect(readFileSync(`${worktree.path}/where`, "utf8").trim()).toBe(worktree.path);

    const person = new Person(run, ["open", "work"]);
    await person.sees(/Answer 3\./);
    expect(await run.task()).toMatchObject({ status: "waiting", result: "Answer 3." });
    const second = new Person(run, ["open", "work"]);
    await second.sees(/Answer 3\./);
    await second.press("C-]", /work goes on/);
    expect(run.requests).toHaveLength(3);
    await person.sends("One more thing.", asked(run, "One more thing."));
    await person.until("it has answered", () => run.events("agent.turn_ended", { result: "Answer 4." })[0]);
    await person.sends(exit, () => run.events("worker.completed").length > 2);
    await person.sees(/work succeeded/);
    const { result, attempts } = await run.task();
    expect(result).toBe("Answer 4.");
    expect(attempts.map(({ sessionId }) => sessionId)).toEqual(Array(3).fill(attempts[0].sessionId));
  });

  test("a revision that fails, or finds no conversation, keeps the earlier result", async () => {
    const run = await startAgent(agent, {
      script: (_request, index) => (index === 0 ? say("Kept.") : refuse(401)),
    });
    await run.succeeds();
    await run.foreground.done;
    const failed = await run.project.cli(["revise", "work", "More."]);
    expect(failed.code).toBe(2);
    expect(await run.task()).toMatchObject({ status: "needs_attention", result: "Kept." });

    rmSync(await run.saved("Kept."));
    const gone = await run.project.cli(["revise", "work", "Again.", "--json"]);
    expect(gone.json.error).toMatchObject({
      code: "conversation_gone",
      remedy: expect.stringContaining("retry work"),
    });
    const person = new Person(run, ["open", "work"]);
    await person.sees(/has no saved conversation/);
    expect(await run.task()).toMatchObject({ status: "needs_attention", result: "Kept." });
  });

  test("one that waits for its person keeps waiting when its pane is closed", async () => {
    const reply = gate(say("Which cloth?"));
    const run = await startAgent(agent, {
      surface: "tmux",
      script: (_request, index) => (index === 0 ? reply.promise : say("Polished.")),
    });
    await run.requested(1);
    await run.type("hm");
    await run.event("agent.typed");
    reply.open();
    await run.turnEnds("Which cloth?");
    run.closePane();
    await run.until("it has been started again", () => run.events("worker.started").length > 1);
    expect((await run.waitsAfter("worker.started")).remedy).toMatch(/paneward open work/);

    const person = new Person(run, ["open", "work"]);
    await person.sees(/Which cloth\?/);
    expect(run.requests).toHaveLength(1);
    await person.sends("The soft one.", asked(run, "The soft one."));
    await run.cli("finish", "work");
    expect((await run.succeeds()).result).toBe("Polished.");
  });

  test("an interactive task outlives its pane's server, and after its keeper's death waits in the same conversation", async () => {
    const run = await startAgent(agent, { surface: "tmux", script: numbered, task: { interactive: true } });
    await run.turnEnds("Answer 1.");
    const [{ pid }] = (await run.task()).attempts;
    await kill(Number(run.tmux.call("display-message", "-p", "#{pid}")));
    await run.project.event("surface.degraded");
    const person = new Person(run, ["open", "work"]);
    await person.sees(/Answer 1\./);
    await person.sends("And the silver?", asked(run, "And the silver?"));
    await run.turnEnds("Answer 2.");
    expect(await run.task()).toMatchObject({ status: "waiting", attempts: [{ pid }] });

    await run.saved("Answer 2.");
    await kill((await run.project.status()).keeperPid);
    await run.project.event("worker.started", {}, { nth: 2 });
    expect(alive(pid)).toBe(false);
    await run.cli("finish", "work");
    await person.sees(/work succeeded/);
    expect(await run.ends()).toMatchObject({ status: "succeeded", result: "Answer 2." });
    expect(run.requests).toHaveLength(2);
  });

  test("a headless one is shown, takes a message, and moves into its own UI", async () => {
    const first = gate(null);
    const run = await startAgent(agent, {
      async script(request, index) {
        if (index === 0) await first.promise;
        return [shell(request, "echo tool-$((6*7))"), never(), say("In my UI.")][index];
      },
    });
    await run.requested(1);
    const person = new Person(run, ["open", "work"]);
    await person.sees(/works headless/);
    await person.press(["Use tabs.", "Enter"], /\[sent/);
    first.open();
    await person.sees(/tool-42/);
    await run.requested(2);
    expect(count(run.requests[1].text, "Use tabs.")).toBe(1);
    const [{ pid }] = (await run.task()).attempts;
    await person.press(["/ui", "Enter"]);
    await run.requested(3);
    expect(alive(pid)).toBe(false);
    expect(run.requests[2].text).toContain("tool-42");
    await person.sees(/In my UI\./);
    await run.waitsAfter("agent.turn_ended");
    await run.cli("finish", "work");
    expect((await run.succeeds()).result).toBe("In my UI.");
  });

  test("a held call is decided in the terminal that the agent is in", async () => {
    const script = (request, index) =>
      index === 0 ? shell(request, "touch made", UNSANDBOXED) : say("Made it.");
    const { run, person } = await startInTerminal(
      agent,
      { script, team: { approvals: { mode: "manual" } } },
      PROMPT,
    );
    await run.held("touch made");
    await person.sees(agent === "claude" ? /Do you want to proceed/ : /touch made.*Allow it\?/s);
    expect(run.read("made")).toBeNull();
    await person.sends(agent === "claude" ? "" : "y", () => run.read("made") !== null);
    await person.sees(/Made it\./);
  });
});

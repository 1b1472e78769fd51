import { describe, expect, test } from "vitest";
import { attachIn, expectSamePicture, sizeOf } from "../../keeper/stage.js";
import { gate, say, shell } from "../../support/agents/model-api.js";
import { startAgent } from "../../support/agents/rig.js";
import { Terminal } from "../../support/terminal.js";

const ANSWER = `## Done\n\nThe **brass** is \`polished\` ✅ 漢字.\n\n${Array.from({ length: 70 }, (_, index) => `- piece ${index + 1}`).join("\n")}`;

describe.each(["claude", "codex", "pi"])("%s", (agent) => {
  test("looks the same to a late viewer, reads as text on the dashboard, and comes back from Ctrl-Z", async () => {
    const reply = gate(say(ANSWER));
    const run = await startAgent(agent, {
      surface: "tmux",
      script: (request, index) => (index === 0 ? shell(request, "echo from the tool") : reply.promise),
    });
    const { tmux, project } = run;
    await run.requested(2);
    const watcher = new Terminal(project, ["watch"], { size: [160, 40] });
    await watcher.shows(/work +running .* from the tool\n/);
    // Typing keeps the agent open after its turn.
    await run.type("half a thought");
    reply.open();
    await run.shows(/piece 70/);
    await run.event("agent.turn_ended");

    const late = attachIn(tmux, project, "work", sizeOf(tmux, run.pane));
    await expectSamePicture(tmux, late, run.pane);
    tmux.keys(late, "-l", " and the rest");
    await run.shows(/half a thought and the rest/);
    await expectSamePicture(tmux, late, run.pane);

    await watcher.shows(/piece 69\n.*piece 70\n.*half a thought and the rest/s);

    const logged = () => project.read(".paneward/runs/r1/tasks/work/1.log");
    const before = logged().length;
    tmux.keys(late, "C-z");
    // Each of them gives the terminal back, and then takes it again.
    await run.until("it is back", () => /\x1b\[\?2004l.*\x1b\[\?2004h/s.test(logged().slice(before)));
    tmux.keys(late, "-l", " again");
    await run.shows(/half a thought and the rest again/);
    await expectSamePicture(tmux, late, run.pane);
    expect((await run.task()).status).toBe("waiting");
  });
});

import { readFileSync } from "node:fs";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { quoteCommand } from "../../../src/core/quote.js";
import { programOf } from "../../support/agents/install.js";
import { never, refuse, say, shell } from "../../support/agents/model-api.js";
import { count, PROMPT, startAgent } from "../../support/agents/rig.js";

const MODEL = "gemini-2.5-pro";

/** The recipe as the manual gives it, with the pinned program for `gemini`. */
function recipe() {
  const manual = readFileSync(new URL("../../../docs/agents.md", import.meta.url), "utf8");
  const { command, resume } = load(/### Gemini CLI.*?```yaml(.*?)```/s.exec(manual)[1]).agents.gemini;
  const pinned = (script) =>
    script.replace(/^gemini /gm, `${quoteCommand([process.execPath, programOf("gemini")])} `);
  return { command: pinned(command), resume: pinned(resume) };
}

const start = (options) => startAgent("gemini", { definition: recipe(), task: { model: MODEL }, ...options });

test("Gemini CLI calls a tool and finishes, and a follow-up continues its conversation", async () => {
  const run = await start({
    tasks: { next: { followUp: "work", model: MODEL, prompt: "And then?" } },
    script: (request, index) => (index === 0 ? shell(request, "echo ran >> calls") : say(`Turn ${index}.`)),
  });
  expect([(await run.succeeds()).result, (await run.succeeds("next")).result]).toEqual([
    "Turn 1.",
    "Turn 2.",
  ]);
  expect(run.requests[2]).toMatchObject({
    text: expect.stringContaining(PROMPT),
    results: [expect.any(String)],
  });
  expect(run.read("calls")).toBe("ran\n");
});

test("Gemini CLI finishes headless when its pane closes, with its prompt and the note", async () => {
  const run = await start({
    surface: "tmux",
    script: (_request, index) => (index === 0 ? never() : say("Over.")),
  });
  await run.requested(1);
  run.closePane();
  expect((await run.succeeds()).attempts).toMatchObject([
    { surface: "tmux", outcome: "lost" },
    { surface: "headless" },
  ]);
  expect(count(run.requests[1].text, PROMPT)).toBe(1);
  expect(run.requests[1].text).toContain("# Resume note");
});

test("Gemini CLI with a wrong key needs attention", async () => {
  const run = await start({ task: {}, script: () => refuse(401, "API key not valid") });
  expect(await run.ends()).toMatchObject({ status: "needs_attention", error: { code: "auth" } });
});

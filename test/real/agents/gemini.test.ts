import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { programOf } from "../../support/agents/install.js";
import { never, refuse, say, shell } from "../../support/agents/model-api.js";
import { BOTH_SURFACES, count, PROMPT, startAgent } from "../../support/agents/rig.js";

/** The recipe as the manual gives it, with the pinned program for `gemini`. */
function recipe() {
  const manual = readFileSync(new URL("../../../docs/agents.md", import.meta.url), "utf8");
  const { command, resume, args } = parse(/### Gemini CLI.*?```yaml(.*?)```/s.exec(manual)[1]).agents.gemini;
  const pinned = (argv) => [process.execPath, programOf("gemini"), ...argv.slice(1)];
  return { command: pinned(command), resume: pinned(resume), args };
}

const start = (options) =>
  startAgent("gemini", { definition: recipe(), task: { model: "gemini-2.5-pro" }, ...options });

test.each(BOTH_SURFACES)("Gemini CLI calls a tool and finishes (%s)", async (surface) => {
  const script = (request, index) => (index === 0 ? shell(request, "echo ran >> calls") : say("All done."));
  const run = await start({ surface, script });
  expect((await run.succeeds()).result).toBe("All done.");
  expect(run.read("calls")).toBe("ran\n");
});

test("Gemini CLI continues its conversation when its pane closes", async () => {
  const run = await start({
    surface: "tmux",
    script: (request, index) =>
      index === 0 ? shell(request, "echo ran >> calls") : index === 1 ? never() : say("Over."),
  });
  await run.requested(2);
  run.closePane();
  expect((await run.succeeds()).attempts).toMatchObject([{ outcome: "lost" }, { surface: "headless" }]);
  expect(count(run.requests.at(-1).text, PROMPT)).toBe(1);
  expect(run.requests.at(-1).results).toHaveLength(1);
  expect(run.read("calls")).toBe("ran\n");
});

test("Gemini CLI with a wrong key needs attention", async () => {
  const run = await start({ script: () => refuse(401, "API key not valid") });
  expect(await run.ends()).toMatchObject({ status: "needs_attention", error: { code: "auth" } });
});

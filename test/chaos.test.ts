import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { lacks } from "./support/programs.js";

const CHAOS = fileURLToPath(new URL("../scripts/chaos/main.mjs", import.meta.url));

test.skipIf(process.platform !== "linux" || lacks("tmux") || lacks("flock"))(
  "a team survives fifteen kills of its panes, server, runner and keeper",
  { timeout: 300_000 },
  async ({ signal }) => {
    const args = [CHAOS, "--faults", "15", "--seed", "1", "--json"];
    const { exitCode, stdout, stderr } = await execa(process.execPath, args, {
      reject: false,
      cancelSignal: signal,
    });
    expect(exitCode, stderr).toBe(0);
    const { faults, activity, harm } = JSON.parse(stdout);
    expect(faults).toBe(15);
    expect(activity["attempts started in a pane"]).toBeGreaterThan(0);
    expect(Object.values(harm)).toEqual([0, 0, 0, 0, 0]);
  },
);

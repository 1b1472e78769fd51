import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { MUTANTS } from "../scripts/chaos/mutants.mjs";
import { lacks } from "./support/programs.js";

const CHAOS = fileURLToPath(new URL("../scripts/chaos/main.mjs", import.meta.url));

async function chaos(args, { exits, signal }) {
  const argv = [CHAOS, "--seed", "1", "--json", ...args];
  const { exitCode, stdout, stderr } = await execa(process.execPath, argv, {
    reject: false,
    cancelSignal: signal,
  });
  expect(exitCode, stderr).toBe(exits);
  return JSON.parse(stdout);
}

describe.skipIf(process.platform !== "linux" || lacks("tmux") || lacks("flock"))(
  "the chaos run",
  { timeout: 600_000 },
  () => {
    test("finds no harm in fifteen kills of a team's panes, server, runner and keeper", async ({
      signal,
    }) => {
      const { faults, activity, harm } = await chaos(["--faults", "15"], { exits: 0, signal });
      expect(faults).toBe(15);
      expect(activity["attempts started in a pane"]).toBeGreaterThan(0);
      expect(Object.values(harm)).toEqual([0, 0, 0, 0, 0]);
    });

    test("has eight tasks land once each, checked and with a clean checkout, among twelve kills", async ({
      signal,
    }) => {
      const { faults, rounds, activity, harm } = await chaos(["--landing", "--faults", "12"], {
        exits: 0,
        signal,
      });
      expect([faults, activity["tasks landed"]]).toEqual([12, 8 * rounds]);
      expect(Object.values(harm)).toEqual([0, 0, 0, 0, 0, 0, 0]);
    });

    // It stops after the first round that shows the harm.
    test.for(Object.keys(MUTANTS))("catches an engine whose %s is broken", async (mutant, { signal }) => {
      const { harm } = await chaos(["--faults", "500", "--break", mutant], { exits: 1, signal });
      expect(harm[MUTANTS[mutant].harm]).toBeGreaterThan(0);
    });
  },
);

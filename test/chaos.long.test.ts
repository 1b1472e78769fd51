import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { HARMS } from "../scripts/chaos/audit.mjs";
import { MUTANTS, PROJECT } from "../scripts/chaos/mutants.mjs";
import { lacks } from "./support/programs.js";

const CHAOS = fileURLToPath(new URL("../scripts/chaos/main.mjs", import.meta.url));

async function chaos(args, { exits, signal }) {
  const argv = [CHAOS, "--seed", "1", "--surface", "tmux", "--json", ...args];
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
    test.for([
      ["commands", "command"],
      ["mixed", "held command"],
      ["landing", "landing"],
    ])("finds no harm among twelve faults in a round of %s", async ([work, kindOfTask], { signal }) => {
      const report = await chaos(["--work", work, "--faults", "12"], { exits: 0, signal });
      expect([report.faults, report.byWork]).toEqual([12, { [work]: 12 }]);
      expect(report.tasks[kindOfTask]).toBeGreaterThan(0);
      expect(Object.values(report.harm)).toEqual(HARMS.map(() => 0));
    });

    // These show in almost every round, and the run stops after the first that shows the harm.
    test.for(["fencing", "order", "combination"])(
      "catches an engine whose %s is broken",
      async (mutant, { signal }) => {
        const { harm } = await chaos(["--faults", "500", "--jobs", "1", "--break", mutant], {
          exits: 1,
          signal,
        });
        expect(harm[MUTANTS[mutant].harm]).toBeGreaterThan(0);
      },
    );
  },
);

test.each(Object.keys(MUTANTS))("the mutant %s still fits the source", (mutant) => {
  const { file, from } = MUTANTS[mutant];
  expect(readFileSync(join(PROJECT, file), "utf8").split(from)).toHaveLength(2);
});
